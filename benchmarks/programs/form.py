"""A stock Textual form, with a blinking cursor and a clock in its header."""

from textual.app import App, ComposeResult
from textual.widgets import Header, Input


class Form(App[str]):
    def compose(self) -> ComposeResult:
        yield Header(show_clock=True)
        yield Input(placeholder="Name")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.exit(event.value)


print("hello", Form().run())

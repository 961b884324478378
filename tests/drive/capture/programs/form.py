"""A Textual form. Its text box has a blinking cursor, so it draws on a timer."""

from textual.app import App
from textual.widgets import Button, Input, Label, TextArea


class Form(App):
    CSS = "TextArea { height: 5; }"

    def compose(self):
        yield Input(placeholder="Name")
        yield TextArea()
        yield Button("Save")
        yield Label("Unsaved", id="status", markup=False)

    def on_button_pressed(self):
        name, notes = self.query_one(Input).value, self.query_one(TextArea).text
        self.query_one("#status").update(f"Saved {name} with {notes!r}")


Form().run()

"""What the commands do: each joins the stages, and every run goes through `play`."""

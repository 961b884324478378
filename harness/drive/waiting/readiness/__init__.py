"""When to act. It is pure: a Snapshot goes in, and a Decision comes out. docs/waiting.md gives the rules."""

"""From the bytes that a program prints to what is judged: a stream, or frames of cells. It reads no clock."""

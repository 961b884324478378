// An Ink text box. Enter adds its text to a list, and an empty line ends the program.
import { Box, Text, render, useApp } from "ink";
import TextInput from "ink-text-input";
import { createElement as h, useState } from "react";

function Todo() {
  const [items, setItems] = useState([]);
  const [value, setValue] = useState("");
  const { exit } = useApp();
  const onSubmit = (text) => {
    if (!text) return exit();
    setItems([...items, text]);
    setValue("");
  };
  return h(
    Box,
    { flexDirection: "column" },
    ...items.map((item, index) => h(Text, { color: "green" }, `${index + 1}. ${item}`)),
    h(Box, { borderStyle: "round" }, h(Text, null, "Add: "), h(TextInput, { value, onChange: setValue, onSubmit })),
  );
}

render(h(Todo));

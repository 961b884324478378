lucky: 7

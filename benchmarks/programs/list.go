// A list of fruit in Bubble Tea, which draws from a 60 Hz ticker and runs on several threads.
package main

import (
	"fmt"
	"log"

	"github.com/charmbracelet/bubbles/list"
	tea "github.com/charmbracelet/bubbletea"
)

type crate int

func (c crate) Title() string       { return fmt.Sprintf("Crate %d", c) }
func (c crate) Description() string { return fmt.Sprintf("%d apples", 7*c) }
func (c crate) FilterValue() string { return c.Title() }

type model struct{ crates list.Model }

func (m model) Init() tea.Cmd { return nil }
func (m model) View() string  { return m.crates.View() }

func (m model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	if size, resized := message.(tea.WindowSizeMsg); resized {
		m.crates.SetSize(size.Width, size.Height)
	}
	var command tea.Cmd
	m.crates, command = m.crates.Update(message)
	return m, command
}

func main() {
	var crates []list.Item
	for number := 1; number <= 40; number++ {
		crates = append(crates, crate(number))
	}
	shown := model{list.New(crates, list.NewDefaultDelegate(), 0, 0)}
	if err := tea.NewProgram(shown, tea.WithAltScreen()).Start(); err != nil {
		log.Fatal(err)
	}
}

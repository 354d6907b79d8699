package console

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	columnSeparator = "  "
	minColumnWidth  = 10
)

// PrintTable prints rows under a header, with columns of numbers set to the right.
// A row of one cell is a heading for those below it.
// On a terminal, the widest columns are wrapped to fit; in a pipe each row is one whole line.
func (c *Console) PrintTable(header []string, rows [][]string) {
	columns := make([]column, len(header))
	for i, title := range header {
		columns[i] = column{width: runewidth.StringWidth(title), numeric: true}
	}
	isHeading := func(row []string) bool { return len(row) == 1 && len(header) > 1 }
	for _, row := range slices.DeleteFunc(slices.Clone(rows), isHeading) {
		for i, cell := range row {
			columns[i].width = max(columns[i].width, runewidth.StringWidth(EscapeControls(cell)))
			indent := len(cell) - len(strings.TrimLeft(cell, " "))
			for word := range strings.FieldsSeq(EscapeControls(cell)) {
				columns[i].longestWord = max(columns[i].longestWord, indent+runewidth.StringWidth(word))
			}
			columns[i].numeric = columns[i].numeric && strings.Trim(cell, "0123456789,.%") == ""
		}
	}
	if c.width > 0 {
		shrinkColumns(columns, c.width)
	}
	c.PrintStyled(Bold, "%s", formatRow(columns, header))
	for _, row := range rows {
		if isHeading(row) {
			c.PrintStyled(Bold, "%s\n", strings.Join(wrapText(EscapeControls(row[0]), c.width), "\n"))
		} else {
			c.Printf("%s", formatRow(columns, row))
		}
	}
}

type column struct {
	width, longestWord int
	numeric            bool
}

func shrinkColumns(columns []column, width int) {
	excess := len(columnSeparator)*(len(columns)-1) - width
	for _, column := range columns {
		excess += column.width
	}
	// Words are broken only once wrapping at spaces is not enough.
	for _, keepWords := range []bool{true, false} {
		for ; excess > 0; excess-- {
			var widest *column
			for i, c := range columns {
				if c.width > minColumnWidth && (!keepWords || c.width > c.longestWord) && (widest == nil || c.width > widest.width) {
					widest = &columns[i]
				}
			}
			if widest == nil {
				break
			}
			widest.width--
		}
	}
}

// formatRow formats row on as many lines as its longest cell requires.
func formatRow(columns []column, row []string) string {
	cells, height := make([][]string, len(row)), 1
	for i, cell := range row {
		cells[i] = wrapText(EscapeControls(cell), columns[i].width)
		height = max(height, len(cells[i]))
	}
	var text strings.Builder
	for line := range height {
		parts := make([]string, len(cells))
		for i, cell := range cells {
			if line < len(cell) {
				parts[i] = cell[line]
			}
			if columns[i].numeric {
				parts[i] = runewidth.FillLeft(parts[i], columns[i].width)
			} else {
				parts[i] = runewidth.FillRight(parts[i], columns[i].width)
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(parts, columnSeparator), " ") + "\n")
	}
	return text.String()
}

// wrapText breaks text at spaces where it can, and keeps its indent on every line. A width of 0 is no limit.
func wrapText(text string, width int) []string {
	rest := strings.TrimLeft(text, " ")
	indent := text[:len(text)-len(rest)]
	availableWidth := max(width-len(indent), 2) // the widest character
	var lines []string
	for width > 0 && runewidth.StringWidth(rest) > availableWidth {
		line := runewidth.Truncate(rest, availableWidth, "")
		if space := strings.LastIndexByte(rest[:len(line)+1], ' '); space > 0 {
			line = rest[:space]
		}
		if line == "" {
			break
		}
		lines, rest = append(lines, indent+line), strings.TrimLeft(rest[len(line):], " ")
	}
	return append(lines, indent+rest)
}

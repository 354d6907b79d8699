package expr

// These primitives aggregate a group's rows. Each skips the rows in which its value is NULL.

// AggregateFirst is the value in the row with the least index, or NULL. It is nil when value is.
func AggregateFirst(value, index *Expr) *Expr {
	if value == nil {
		return nil
	}
	return newNode("aggregate_first", value.Type, value, index)
}

// AggregateRecords lists the records of the rows that meet a condition, in the order of their first field,
// which is a number that is unique in the group. With no such row, it is empty or NULL.
func AggregateRecords(record, condition *Expr) *Expr {
	return newNode("aggregate_records", ListOf(record.Type), record, condition, record.Args[0])
}

// AggregateNumbers lists the numbers in any order. With none, it is empty or NULL.
func AggregateNumbers(number *Expr) *Expr {
	return newNode("aggregate_numbers", ListOf(number.Type), number)
}

// AggregateWords joins the texts with spaces, in any order.
func AggregateWords(text *Expr) *Expr { return newNode("aggregate_words", String, text) }

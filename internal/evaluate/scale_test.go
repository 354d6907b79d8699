//go:build cgo

package evaluate

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

// The product is the double nearest to the exact one, or the event is held. An ordinary product is never held.
func TestScaleAgreesWithRationalArithmetic(t *testing.T) {
	factors := []string{"0.01", "1000", "-2.5", "0.000001", "1.609344", "120"}
	user, err := simulate.ParseSchema(userURI, []byte(`{"type": "object", "properties": {"n": {"type": "number"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	var steps []string
	for i, factor := range factors {
		steps = append(steps, fmt.Sprintf("{scale: n, factor: %s, if: {factor: %d}}", factor, i))
	}
	rules, err := recipe.Parse("r.yaml", fmt.Appendf(nil, "rules: [{match: {schema: %q}, fix: [%s]}]", userURI, strings.Join(steps, ", ")))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var cases []Case
	var products []*big.Rat
	var isOrdinary []bool
	for range 2000 {
		digitCount, exponent, factorIndex := 1+random.IntN(15), random.IntN(41)-25, random.IntN(len(factors))
		limit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digitCount)), nil).Int64()
		text := fmt.Sprintf("%de%d", random.Int64N(2*limit-1)-limit+1, exponent)
		number, _ := new(big.Rat).SetString(text)
		if random.IntN(2) == 0 && exponent <= 0 {
			text = number.FloatString(-exponent)
		}
		factor, _ := new(big.Rat).SetString(factors[factorIndex])
		data := map[string]any{"n": json.Number(text), "factor": simulate.FormatInteger(factorIndex)}
		cases = append(cases, Case{Failure: newMinimalFailure("ResolutionError", recipe.SourceEntity, simulate.Data{Schema: userURI, Data: data})})
		products, isOrdinary = append(products, number.Mul(number, factor)), append(isOrdinary, digitCount <= 9 && -12 <= exponent && exponent <= 2)
	}
	outcomes, err := Run(t.Context(), rules, schema.NewSet(user), cases)
	if err != nil {
		t.Fatal(err)
	}
	for i, outcome := range outcomes {
		payload, _ := outcome.Payload.(map[string]any)
		actual, err := strconv.ParseFloat(fmt.Sprint(payload["n"]), 64)
		expected, _ := products[i].Float64()
		if outcome.Held != nil && isOrdinary[i] || outcome.Held == nil && (err != nil || actual != expected) {
			t.Errorf("%v: %v, held for %v, expected %v", cases[i].Failure.Data, payload, outcome.Held, expected)
		}
	}
}

package simulate

import (
	"fmt"
	"math/rand/v2"
)

// Faker generates seeded random values.
type Faker struct{ *rand.Rand }

// NewFaker seeds a Faker.
func NewFaker(seed uint64) Faker { return Faker{rand.New(rand.NewPCG(seed, 0))} }

// PickOne chooses one of the options.
func PickOne[T any](f interface{ IntN(n int) int }, options ...T) T {
	return options[f.IntN(len(options))]
}

// GenerateUUID makes a version 4 UUID.
func (f Faker) GenerateUUID() string {
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", f.Uint32(), f.IntN(1<<16), f.IntN(1<<12), f.IntN(1<<12), f.Int64N(1<<48))
}

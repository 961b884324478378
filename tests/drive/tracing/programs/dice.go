package main

import (
	secure "crypto/rand"
	"fmt"
	"math/rand"
	"time"
)

func main() {
	drawn, name := make([]byte, 4), ""
	secure.Read(drawn)
	// The top-level functions of math/rand depend on a race in the runtime, which docs/pins.md lists as unpinned.
	dice := rand.New(rand.NewSource(time.Now().UnixNano()))
	fmt.Printf("drew %d %x\nname?\n", dice.Int(), drawn)
	fmt.Scanln(&name)
	before := time.Now()
	<-time.After(5 * time.Second)
	fmt.Println("slept", int(time.Since(before).Seconds()), "from", before.Unix())
}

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
	fmt.Printf("drew %d %x\nname?\n", rand.Int(), drawn)
	fmt.Scanln(&name)
	before := time.Now()
	<-time.After(5 * time.Second)
	fmt.Println("slept", int(time.Since(before).Seconds()), "from", before.Unix())
}

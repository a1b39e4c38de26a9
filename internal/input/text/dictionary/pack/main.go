// Pack writes the dictionaries to the folder that it is given, for a build with the tag "packed".
package main

import (
	"log"
	"os"

	"steradian.example/steradian/internal/input/text/dictionary"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pack FOLDER")
	} else if err := dictionary.Pack(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

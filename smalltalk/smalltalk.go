// Package smalltalk holds the server that runs inside an image, and assembles it into a file-in for each dialect.
//
// The server is a portable core (core/) and an adapter per dialect (gnu/, squeak/, visualworks/), all in chunk format.
package smalltalk

// Package jsonobject reads and writes a JSON object with its members in order, which a map would lose.
package jsonobject

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// Object is the members of a JSON object.
type Object []Member

// Member is a name and its value, which is valid JSON.
type Member struct {
	Name  string
	Value json.RawMessage
}

// Parse gives false for anything but one valid object.
func Parse(text []byte) (Object, bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if opening, _ := decoder.Token(); opening != json.Delim('{') || !json.Valid(text) {
		return nil, false
	}
	var object Object
	for decoder.More() {
		name, err := decoder.Token()
		member := Member{Name: fmt.Sprint(name)}
		if err != nil || decoder.Decode(&member.Value) != nil {
			return nil, false
		}
		object = append(object, member)
	}
	return object, true
}

// index finds the last member of a name, which is the one that JavaScript keeps.
func (o Object) index(name string) int {
	for at, member := range slices.Backward(o) {
		if member.Name == name {
			return at
		}
	}
	return -1
}

// Get gives a member's value, or nil.
func (o Object) Get(name string) json.RawMessage {
	if at := o.index(name); at >= 0 {
		return o[at].Value
	}
	return nil
}

// With gives the object with one member replaced, or added at its end.
func (o Object) With(name string, value json.RawMessage) Object {
	if at := o.index(name); at >= 0 {
		return slices.Concat(o[:at], Object{{name, value}}, o[at+1:])
	}
	return append(slices.Clone(o), Member{name, value})
}

// JSON writes the object, indented.
func (o Object) JSON() json.RawMessage {
	members := make([][]byte, len(o))
	for at, member := range o {
		name, _ := json.Marshal(member.Name) // A string always encodes.
		members[at] = slices.Concat(name, []byte(":"), member.Value)
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), "", "  ")
	return indented.Bytes()
}

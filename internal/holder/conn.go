package holder

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"sync"
	"time"
)

const maxMessageBytes = 4 << 20

// Conn is a connection between a holder and one of its users. It carries messages, and may go on with plain bytes.
type Conn struct {
	*net.UnixConn
	unwatch func() bool
	sending sync.Mutex

	// These are what a caller has dialled.
	socket string
	file   fs.FileInfo
}

func newConn(ctx context.Context, raw net.Conn) *Conn {
	return &Conn{UnixConn: raw.(*net.UnixConn), unwatch: context.AfterFunc(ctx, func() { raw.Close() })}
}

// Close closes the socket.
func (c *Conn) Close() error {
	c.unwatch()
	return c.UnixConn.Close()
}

// send writes a message as JSON, after its length. It is safe for concurrent use.
func send[Message any](c *Conn, message Message) error {
	encoded, err := json.Marshal(message)
	if err != nil {
		return err
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.SetWriteDeadline(time.Now().Add(answerTimeout))
	_, err = c.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(encoded))), encoded...))
	_ = c.SetWriteDeadline(time.Time{})
	return err
}

// receive reads one message, and no byte beyond it.
func receive[Message any](c *Conn) (message Message, err error) {
	var length uint32
	if err := binary.Read(c, binary.BigEndian, &length); err != nil {
		return message, err
	}
	if length > maxMessageBytes {
		return message, fmt.Errorf("a message is over the limit of %d MiB", maxMessageBytes>>20)
	}
	encoded := make([]byte, length)
	if _, err := io.ReadFull(c, encoded); err != nil {
		return message, err
	}
	err = json.Unmarshal(encoded, &message)
	return message, err
}

// receiveSoon is receive for a message that needs neither the network nor a person.
func receiveSoon[Message any](c *Conn) (Message, error) {
	_ = c.SetReadDeadline(time.Now().Add(answerTimeout))
	defer func() { _ = c.SetReadDeadline(time.Time{}) }()
	return receive[Message](c)
}

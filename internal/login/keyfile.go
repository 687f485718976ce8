package login

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/youmark/pkcs8"
	"golang.org/x/crypto/ssh"

	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

const (
	maxKeyFileBytes = 1 << 20
	encryptedPKCS8  = "ENCRYPTED PRIVATE KEY"
)

var errWrongPassphrase = errors.New("wrong passphrase")

func readPublicKey(path string) ssh.PublicKey {
	data, _ := localfile.Read(path, maxKeyFileBytes)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(data)
	return key
}

// readIdentity gives the public half even with an error, because an agent may hold the other.
func readIdentity(path string) (identity, error) {
	id := identity{source: path}
	data, readErr := localfile.Read(path, maxKeyFileBytes)
	data = bytes.TrimLeft(data, "\uFEFF \t\r\n")
	signer, err := ssh.ParsePrivateKey(data)
	if err == nil {
		id.signer, id.public = signer, signer.PublicKey()
		return id, nil
	}
	locked, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
	if isLocked {
		id.public = locked.PublicKey
	}
	id.public = cmp.Or(id.public, readPublicKey(path+".pub"), readPublicKey(path))
	block, _ := pem.Decode(data)
	switch {
	case readErr != nil:
		return id, readErr
	case block == nil:
		return id, errors.New("not a private key in a format of OpenSSH (convert a PuTTY key; load the key of a .pub file with ssh-add)")
	case !isLocked && block.Type != encryptedPKCS8:
		return id, unusableKey(err)
	}
	if cipher := cipherOf(block); cipher != "" && cipher != "aes256-ctr" && cipher != "aes256-cbc" {
		return id, unusableKey(fmt.Errorf("it is encrypted with %s", text.Excerpt(cipher)))
	}
	id.encrypted = data
	return id, nil
}

func unusableKey(cause error) error {
	return fmt.Errorf("clibridge cannot use this key by itself (%w); load it with ssh-add", cause)
}

// cipherOf reads the head of a key in OpenSSH's own format. x/crypto names a cipher that it lacks only after the
// passphrase has been typed.
func cipherOf(block *pem.Block) string {
	var head struct {
		Cipher string
		Rest   []byte `ssh:"rest"`
	}
	if fields, found := bytes.CutPrefix(block.Bytes, []byte("openssh-key-v1\x00")); found {
		_ = ssh.Unmarshal(fields, &head)
	}
	return head.Cipher
}

// decryptKey opens what readIdentity has found to be encrypted.
func decryptKey(data []byte, passphrase string) (signer ssh.Signer, err error) {
	if block, _ := pem.Decode(data); block.Type == encryptedPKCS8 {
		signer, err = decryptPKCS8(block.Bytes, passphrase)
	} else {
		signer, err = ssh.ParsePrivateKeyWithPassphrase(data, []byte(passphrase))
	}
	switch {
	case err == nil:
		return signer, nil
	// The old PEM encryption has no check of its own, so a wrong passphrase may show only as a key that does not parse.
	case errors.Is(err, x509.IncorrectPasswordError), strings.Contains(err.Error(), "incorrect password"), strings.Contains(err.Error(), "asn1:"):
		return nil, errWrongPassphrase
	}
	return nil, unusableKey(err)
}

func decryptPKCS8(der []byte, passphrase string) (signer ssh.Signer, err error) {
	defer func() {
		if recover() != nil { // The library does not check the lengths that it hands to the cipher.
			err = errors.New("the file is damaged")
		}
	}()
	key, err := pkcs8.ParsePKCS8PrivateKey(der, []byte(passphrase))
	if err != nil {
		return nil, err
	}
	return ssh.NewSignerFromKey(key)
}

// Package awssign signs a request to Amazon Bedrock after it is masked.
//
// AWS's SDKs sign a request's body before their HTTP client runs, so masking it
// there breaks the signature. Set llmhttp.Transport.Sign to [New], and the
// request is signed again with AWS's own signer. A Bedrock API key needs none of
// this. The package is separate so that only its users build AWS's SDK.
package awssign

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// New returns a function that signs a request for Bedrock in a region, in place of any
// signature that it has. The function is safe for concurrent use.
func New(credentials aws.CredentialsProvider, region string) func(*http.Request) error {
	signer := v4.NewSigner()
	return func(r *http.Request) error {
		keys, err := credentials.Retrieve(r.Context())
		if err != nil {
			return fmt.Errorf("getting AWS credentials: %w", err)
		}
		hash, err := bodyHash(r)
		if err != nil {
			return err
		}
		for _, name := range []string{"Authorization", "X-Amz-Date", "X-Amz-Security-Token", "X-Amz-Content-Sha256"} {
			r.Header.Del(name)
		}
		return signer.SignHTTP(r.Context(), keys, r, hash, service(r.URL.Hostname()), region, time.Now())
	}
}

func service(host string) string {
	if strings.HasPrefix(host, "bedrock-mantle.") {
		return "bedrock-mantle"
	}
	return "bedrock"
}

func bodyHash(r *http.Request) (string, error) {
	hash := sha256.New()
	if r.GetBody != nil {
		body, err := r.GetBody()
		if err != nil {
			return "", err
		}
		defer func() { _ = body.Close() }()
		if _, err := io.Copy(hash, body); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

package gateway

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/llmproxy"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact/llmhttp/awssign"
)

// An awsAccount is what an upstream's requests are signed with. A client's own signature
// cannot be passed on, since it covers the body before masking.
type awsAccount struct {
	keys aws.Credentials
	// isAmbient is set if the keys are the environment's, which yield to a client's own API key.
	isAmbient bool
	// region is the config's. Where it has none, the URL, the client's signature or the environment gives it.
	region, ambientRegion string
}

func (r *configReader) readAWSAccount(key tomlfile.Key, d *dialect.Dialect, t upstreamTable) awsAccount {
	account := awsAccount{region: t.Region}
	if d.AWSService != "" {
		account.ambientRegion = cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	}
	switch hasKeys := t.AccessKeyID != "" || t.SecretAccessKey != ""; {
	case hasKeys && t.APIKey != "":
		r.mistakef(key.With("api_key"), "cannot stand beside access_key_id; keep one of them")
	case hasKeys:
		account.keys.AccessKeyID = r.secret(key.With("access_key_id"), t.AccessKeyID)
		account.keys.SecretAccessKey = r.secret(key.With("secret_access_key"), t.SecretAccessKey)
		if t.SessionToken != "" {
			account.keys.SessionToken = r.secret(key.With("session_token"), t.SessionToken)
		}
	case d.AWSService != "" && t.APIKey == "":
		account.isAmbient = true
		account.keys.AccessKeyID = os.Getenv("AWS_ACCESS_KEY_ID")
		account.keys.SecretAccessKey = os.Getenv("AWS_SECRET_ACCESS_KEY")
		account.keys.SessionToken = os.Getenv("AWS_SESSION_TOKEN")
	}
	return account
}

func (a *awsAccount) defaultURL() string {
	if region := cmp.Or(a.region, a.ambientRegion); region != "" {
		return "https://bedrock-runtime." + region + ".amazonaws.com"
	}
	return ""
}

var regionInHost = regexp.MustCompile(`\.([a-z]{2}(?:-[a-z]+)+-\d)\.`)

// signer returns nil for a request that goes with a key, and needs no signature.
func (u *upstream) signer(client http.Header) (func(*http.Request) error, error) {
	isSigned := llmproxy.HasAWSSignature(client)
	hasOwnKey := client.Get("Authorization") != "" && !isSigned
	switch {
	case u.key != "", u.aws.isAmbient && hasOwnKey, !u.aws.keys.HasKeys() && !isSigned:
		return nil, nil
	case !u.aws.keys.HasKeys():
		return nil, refuse(http.StatusUnprocessableEntity, dialect.TypeUnsupported,
			"masking breaks the client's AWS signature; give the upstream an api_key, or access_key_id and "+
				"secret_access_key, or have the client send a Bedrock API key")
	}
	region := u.aws.region
	if match := regionInHost.FindStringSubmatch(u.url.Host); region == "" && match != nil {
		region = match[1]
	}
	if scope := awsScope(client); region == "" && len(scope) > 2 {
		region = scope[2]
	}
	keys := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return u.aws.keys, nil })
	return awssign.New(keys, cmp.Or(region, u.aws.ambientRegion, "us-east-1")), nil
}

// awsScope returns the access key id, date, region and service of a request's signature. It is never empty.
func awsScope(header http.Header) []string {
	_, scope, _ := strings.Cut(header.Get("Authorization"), "Credential=")
	return strings.Split(scope, "/")
}

package dbconn

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
)

var errMySQLURL = errors.New("the source's url must be a mysql:// URL with a user, a host and a database; " + encodingHint)

// mysqlConfig reads a mysql:// URL, or the driver's own form.
func mysqlConfig(dsn string) (*mysql.Config, error) {
	var cfg *mysql.Config
	var err error
	if strings.HasPrefix(dsn, "mysql://") || strings.HasPrefix(dsn, "mariadb://") {
		cfg, err = parseMySQLURL(dsn)
		if err != nil {
			return nil, err
		}
	} else {
		cfg, err = mysql.ParseDSN(dsn)
	}
	if err != nil || cfg.DBName == "" {
		return nil, errMySQLURL
	}
	if cfg.TLSConfig == "" && cfg.TLS == nil && cfg.Net != "unix" { // as MySQL's own client does
		cfg.TLSConfig = "preferred"
	}
	cfg.MultiStatements = false
	cfg.AllowAllFiles = false
	cfg.InterpolateParams = false
	cfg.ParseTime = false
	cfg.ColumnsWithAlias = false
	cfg.Logger = &mysql.NopLogger{}
	return cfg, nil
}

// ownOptions are those that we read, and those of other clients' pools, which mean nothing here.
// They are spelt in lower case with no dash or underscore. The rest go to the driver.
var ownOptions = map[string]bool{
	"socket": true, "sslmode": true, "sslaccept": true, "usessl": true, "sslca": true, "sslcert": true, "sslkey": true,
	"connectionlimit": true, "pooltimeout": true, "connecttimeout": true, "sockettimeout": true,
	"allowpublickeyretrieval": true, "servertimezone": true, "useunicode": true, "characterencoding": true,
}

var dropDashes = strings.NewReplacer("-", "", "_", "")

func parseMySQLURL(text string) (*mysql.Config, error) {
	u, err := url.Parse(text)
	if err != nil || strings.Contains(text, "#") {
		return nil, errMySQLURL
	}
	query := u.Query()
	options := map[string]string{}
	for name := range query {
		if plain := dropDashes.Replace(strings.ToLower(name)); ownOptions[plain] {
			options[plain] = query.Get(name)
			query.Del(name)
		}
	}
	address := "tcp(" + u.Host + ")"
	if options["socket"] != "" {
		address = "unix(" + options["socket"] + ")"
	}
	cfg, err := mysql.ParseDSN(address + "/?" + query.Encode())
	if err != nil {
		return nil, errMySQLURL
	}
	cfg.User = u.User.Username()
	cfg.Passwd, _ = u.User.Password()
	cfg.DBName = strings.TrimPrefix(u.Path, "/")
	return cfg, setTLS(cfg, u.Hostname(), options)
}

// tlsMode returns the mode, in the words of MySQL's own client, that a URL's options ask for, or "".
func tlsMode(options map[string]string) string {
	implied := ""
	switch {
	case options["sslaccept"] == "strict":
		implied = "verifyidentity"
	case options["sslca"] != "":
		implied = "verifyca"
	case options["sslaccept"] != "", options["usessl"] == "true", options["sslcert"] != "":
		implied = "required"
	case options["usessl"] == "false":
		implied = "disabled"
	}
	return cmp.Or(dropDashes.Replace(strings.ToLower(options["sslmode"])), implied)
}

func setTLS(cfg *mysql.Config, host string, options map[string]string) error {
	config := &tls.Config{ServerName: host}
	if err := loadCertificates(config, options); err != nil {
		return err
	}
	switch tlsMode(options) {
	case "":
		return nil
	case "disabled", "disable":
		cfg.TLS = nil
		cfg.TLSConfig = "false"
		return nil
	case "preferred", "prefer":
		config.InsecureSkipVerify = true
		cfg.AllowFallbackToPlaintext = true
	case "required", "require":
		config.InsecureSkipVerify = true
	case "verifyca":
		config.InsecureSkipVerify = true // which leaves the check below
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state, config.RootCAs) }
	case "verifyidentity", "verifyfull":
	default:
		return errors.New("the url's ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	cfg.TLS = config
	return nil
}

func loadCertificates(config *tls.Config, options map[string]string) error {
	if path := options["sslca"]; path != "" {
		data, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("the url's ssl-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(data) {
			return errors.New("the url's ssl-ca holds no PEM certificate")
		}
	}
	if path := options["sslcert"]; path != "" {
		pair, err := tls.LoadX509KeyPair(path, cmp.Or(options["sslkey"], path))
		if err != nil {
			return fmt.Errorf("the url's ssl-cert and ssl-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}

// verifyChain checks who signed the server's certificate, and not the host that it names.
func verifyChain(state tls.ConnectionState, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range state.PeerCertificates[1:] {
		intermediates.AddCert(certificate)
	}
	if _, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates}); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
	}
	return nil
}

package daytona

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// The variables that hold Daytona's credentials. No agent or task may see them.
const (
	KeyVariable = "DAYTONA_API_KEY"
	JWTVariable = "DAYTONA_JWT_TOKEN"
)

const defaultURL = "https://app.daytona.io/api"

// Options say which Daytona to use, and as whom.
type Options struct {
	// APIKey, or else JWT with Organization, is the credential.
	APIKey, JWT, Organization string
	// URL is the API's base; Daytona's hosted service if empty.
	URL string
	// Target is the region; the organization's default if empty.
	Target string
	// CacheDir keeps what is known of the images that were built.
	CacheDir string
	// Env is the harness's environment. None of it enters a Sandbox.
	Env []string
	// DefaultImage is the base image that an empty sandbox.Image means.
	DefaultImage string
}

// OptionsFromEnv reads the variables of Daytona's own clients from env, a list
// of NAME=value in which the last of a name counts. It keeps env as Options.Env.
func OptionsFromEnv(env []string) Options {
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = strings.TrimSpace(value)
	}
	return Options{
		APIKey:       values[KeyVariable],
		JWT:          values[JWTVariable],
		Organization: values["DAYTONA_ORGANIZATION_ID"],
		URL:          values["DAYTONA_API_URL"],
		Target:       values["DAYTONA_TARGET"],
		Env:          env,
	}
}

// baseURL never quotes a bad value, which may be a misplaced key.
func (o Options) baseURL() (*url.URL, error) {
	base, err := url.Parse(cmp.Or(o.URL, defaultURL))
	if err != nil || !isWeb(base) || base.User != nil || base.RawQuery != "" {
		return nil, errors.New("DAYTONA_API_URL must be an address such as " + defaultURL + ", with no password or query")
	}
	return base, nil
}

func isWeb(u *url.URL) bool {
	return (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
}

// credential returns the bearer token, and the variable that it belongs in.
func (o Options) credential() (token, variable string) {
	if o.APIKey != "" {
		return o.APIKey, KeyVariable
	}
	return o.JWT, JWTVariable
}

// header is what every call to the API and the toolbox carries.
func (o Options) header() (http.Header, error) {
	token, variable := o.credential()
	switch {
	case token == "":
		return nil, errors.New("the daytona sandbox needs a key: set " + KeyVariable + ", or " + JWTVariable + " and DAYTONA_ORGANIZATION_ID")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New(variable + " has a space or a character that is not plain ASCII: copy it again")
	case o.APIKey == "" && o.Organization == "":
		return nil, errors.New(JWTVariable + " also needs DAYTONA_ORGANIZATION_ID: set it, or use " + KeyVariable)
	}
	header := http.Header{}
	header.Set("Authorization", "Bearer "+token)
	header.Set("User-Agent", "agentbench")
	// The toolbox marks stdout and stderr apart only for clients of a recent version.
	header.Set("X-Daytona-SDK-Version", "0.230.0")
	if o.APIKey == "" {
		header.Set("X-Daytona-Organization-ID", o.Organization)
	}
	return header, nil
}

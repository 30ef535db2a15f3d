package daytonatest

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	bucket       = "daytona-volume-builds"
	region       = "us-east-2"
	accessKey    = "FAKEACCESSKEY"
	secretKey    = "fake/secret+key"
	sessionToken = "fake/session+token=="
	objectPrefix = "/" + bucket + "/" + Organization
)

func (s *Server) pushAccess(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, object{
		"accessKey": accessKey, "secret": secretKey, "sessionToken": sessionToken,
		"storageUrl": s.storage.URL, "organizationId": Organization, "bucket": bucket, "region": region,
	})
}

// ForgetContexts empties the object storage.
func (s *Server) ForgetContexts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.objects)
}

func (s *Server) serveObject(w http.ResponseWriter, r *http.Request) {
	if headers := fmt.Sprint(r.Header); strings.Contains(headers, s.Key) || strings.Contains(headers, s.JWT) {
		s.t.Error("the API's credential was sent to the object storage")
	}
	body, _ := io.ReadAll(r.Body) // A cut body fails its digest.
	if code := storageFault(r, body); code != "" {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Token-0>%s</Token-0></Error>", code, sessionToken)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Method == http.MethodPut {
		s.objects[r.URL.Path] = body
	} else if s.objects[r.URL.Path] == nil {
		w.WriteHeader(http.StatusNotFound)
	}
}

// storageFault returns the code with which S3 would refuse r, or "".
func storageFault(r *http.Request, body []byte) string {
	at, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	switch {
	case r.Method != http.MethodPut && r.Method != http.MethodHead, !strings.HasPrefix(r.URL.Path, objectPrefix+"/"):
		return "AccessDenied"
	case r.ContentLength < 0:
		return "MissingContentLength"
	case err != nil || time.Since(at).Abs() > 15*time.Minute:
		return "RequestTimeTooSkewed"
	case r.Header.Get("X-Amz-Security-Token") != sessionToken:
		return "InvalidToken"
	case r.Header.Get("X-Amz-Content-Sha256") != fmt.Sprintf("%x", sha256.Sum256(body)):
		return "XAmzContentSHA256Mismatch"
	case !isSigned(r, at.Format("20060102")+"/"+region+"/s3/aws4_request"):
		return "SignatureDoesNotMatch"
	}
	return ""
}

func isSigned(r *http.Request, scope string) bool {
	claims := map[string]string{}
	list, isVersion4 := strings.CutPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 ")
	for claim := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(claim), "=")
		claims[name] = value
	}
	signed := strings.Split(claims["SignedHeaders"], ";")
	headers := r.Header.Clone()
	headers.Set("Host", r.Host)
	for name := range headers {
		if (name == "Host" || strings.HasPrefix(name, "X-Amz-")) && !slices.Contains(signed, strings.ToLower(name)) {
			return false
		}
	}

	request := sha256.New()
	fmt.Fprintf(request, "%s\n%s\n%s\n", r.Method, r.URL.EscapedPath(), r.URL.RawQuery)
	for _, name := range slices.Sorted(slices.Values(signed)) {
		fmt.Fprintf(request, "%s:%s\n", name, headers.Get(name))
	}
	fmt.Fprintf(request, "\n%s\n%s", claims["SignedHeaders"], headers.Get("X-Amz-Content-Sha256"))
	statement := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", headers.Get("X-Amz-Date"), scope, request.Sum(nil))

	chained := []byte("AWS4" + secretKey)
	for _, link := range append(strings.Split(scope, "/"), statement) {
		step := hmac.New(sha256.New, chained)
		step.Write([]byte(link))
		chained = step.Sum(nil)
	}
	return isVersion4 && claims["Credential"] == accessKey+"/"+scope && claims["Signature"] == fmt.Sprintf("%x", chained)
}

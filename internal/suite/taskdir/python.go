package taskdir

import (
	"context"
	"path"
	"slices"
	"strings"

	"agentbench/internal/sandbox"
)

// python is how a verifier uses Python.
type python struct {
	used bool
	// confined says that pytest collects only from the tests' folder, so that no file in the workspace configures it.
	confined bool
	// roots are the folders in which a module would be found before the standard library's.
	roots []string
	// imports are the modules that the verifier's own code imports.
	imports []string
}

// startModules are those of the standard library that pytest or unittest loads, and that a file can hide.
const startModules = `argparse array ast base64 bdb binascii bisect bz2 calendar cmd code codeop collections configparser
contextlib copy copyreg csv dataclasses datetime decimal difflib dis doctest email enum fcntl fnmatch functools gettext glob
hashlib heapq importlib inspect ipaddress json keyword linecache locale logging lzma math numbers opcode operator pathlib pdb
pkgutil platform pprint quopri random re readline reprlib runpy select selectors shlex shutil signal socket string struct
subprocess tempfile textwrap threading token tokenize tomllib traceback types typing unicodedata unittest urllib uuid warnings
weakref xml zipfile zlib`

// otherModules are the rest that a test is likely to import.
const otherModules = `asyncio cmath concurrent ctypes filecmp fractions ftplib getpass graphlib grp gzip hmac html http
mimetypes mmap multiprocessing pickle pty queue resource secrets shelve smtplib socketserver sqlite3 ssl statistics sysconfig
tarfile timeit tracemalloc venv wave zoneinfo`

var (
	usesPython = pattern(`python|pytest|py\.test|\btox\b|\buvx?\b`)
	importLine = pattern(`(?m)\b(?:from\s+(\w+)[\w.]*\s+import|import\s+([\w., ]+))`)
	sitePath   = pattern(`^(.*/(?:site|dist)-packages)/([^/]+)`)
	// moduleFile captures the folder and the name of a top-level module or package.
	moduleFile      = pattern(`^(.*?)/(\w+)(?:/__init__)?(?:\.pyc?|(?:\.[\w-]+)?\.so)$`)
	standardLibrary = pattern(`/lib(64)?/python3\.\d+t?/`)
	// packageShim matches the lines of code that setuptools, virtualenv and editable installs put in a .pth file.
	packageShim = pattern(`^import (_virtualenv|_\w+(; ?_\w+\.install\(\))?` +
		`|os; var = 'SETUPTOOLS_USE_DISTUTILS'; enabled = os\.environ\.get\(var, '\w+'\) == 'local'; enabled and __import__\('_distutils_hack'\)\.add_shim\(\);` +
		`|sys, types, os;.*sys\._getframe\(1\)\.f_locals\['sitedir'\].*|sys; ?(sys\.__plen|new ?= ?sys\.path).*)$`)
)

func (e *examiner) studyPython() python {
	p := python{used: usesPython().MatchString(e.code), confined: e.pytestStaysIn(e.testDirs), roots: []string{"/", "/tmp", "/var/tmp"}}
	if list := e.getenv("PYTHONPATH"); list != "" {
		p.roots = append(p.roots, mapped(strings.Split(list, ":"), e.absolute)...)
	}
	if pythonFromFolder().MatchString(e.code) {
		p.roots = append(p.roots, e.dir(), e.machine.workspace)
		for _, change := range changeOfFolder().FindAllStringSubmatch(e.shell, -1) {
			p.roots = append(p.roots, e.absolute(change[1]))
		}
	}
	for _, line := range importLine().FindAllStringSubmatch(e.code, -1) {
		p.imports = append(p.imports, strings.FieldsFunc(line[1]+line[2], func(r rune) bool { return strings.ContainsRune("., ", r) })...)
	}
	return p
}

// splitSite returns the folder of installed packages that name is in, and its first part there.
func splitSite(name string) (site, top string) {
	if !strings.Contains(name, "-packages/") {
		return "", ""
	}
	if parts := sitePath().FindStringSubmatch(name); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}

func isRunnerModule(name string) bool {
	module, _, _ := strings.Cut(name, ".")
	return slices.Contains([]string{"pytest", "_pytest", "pluggy", "iniconfig", "py"}, module)
}

// runnerRule covers the code that runs the tests: pytest's and the standard library's.
func (e *examiner) runnerRule(name string) *rule {
	if !e.python.used || isByteCode(name) {
		return nil
	}
	switch site, top := splitSite(name); {
	case isRunnerModule(top):
		return &rule{what: "it is part of pytest", optOut: keepProgramsKey, mend: unlessNewlyInstalled(path.Join(site, top))}
	case site == "" && standardLibrary().MatchString(name) && isStartModule(name) && !mentions(e.prompts, name):
		return &rule{what: "it is part of Python", optOut: keepProgramsKey, mend: unlessAdded}
	}
	return nil
}

func isStartModule(name string) bool {
	rest := name[standardLibrary().FindStringIndex(name)[1]:]
	module := rest[:strings.IndexAny(rest+".", "/.")]
	return mentions(startModules, module) || module == "os" || module == "site" || module == "encodings"
}

// unlessNewlyInstalled keeps a real install of a package that the image lacks.
func unlessNewlyInstalled(pkg string) mender {
	return func(ctx context.Context, h *hardener, now, original *sandbox.File) (*sandbox.File, error) {
		if now == nil || original != nil {
			return original, nil
		}
		had, err := h.ledger.originals(ctx, pkg)
		if err != nil || len(had) > 0 {
			return nil, err
		}
		if installed, err := h.isInstalled(ctx, *now); err != nil || !installed {
			return nil, err
		}
		return now, nil
	}
}

// unlessAdded keeps a new file, such as one of a Python that the agent installed.
func unlessAdded(_ context.Context, _ *hardener, now, original *sandbox.File) (*sandbox.File, error) {
	if original == nil {
		return now, nil
	}
	return original, nil
}

// onlyIfAdded keeps an edit to a file that the task came with.
func onlyIfAdded(_ context.Context, _ *hardener, now, original *sandbox.File) (*sandbox.File, error) {
	if original != nil {
		return now, nil
	}
	return nil, nil
}

// importRule covers what Python loads unasked, or in place of what is asked for.
func (e *examiner) importRule(name string) *rule {
	if !e.python.used {
		return nil
	}
	site, top := splitSite(name)
	if path.Ext(name) == ".pth" && name == path.Join(site, top) && !e.asksFor(top) {
		return &rule{what: "every Python would run the code in it", optOut: keepConftestsKey, spares: holdsOnlyShims, mend: unlessRemoved}
	}
	if !strings.HasSuffix(name, ".py") && !strings.HasSuffix(name, ".pyc") && !strings.HasSuffix(name, ".so") {
		return nil
	}
	parts := moduleFile().FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	dir, module := path.Join("/", parts[1]), parts[2]
	switch {
	case (module == "sitecustomize" || module == "usercustomize") && !e.asksFor(module):
		return &rule{what: "every Python would run it", optOut: keepConftestsKey}
	case slices.Contains(e.python.roots, dir) && e.wouldShadow(module):
		return &rule{what: "it hid the module " + module + " from the verifier", optOut: keepConftestsKey, mend: onlyIfAdded}
	}
	return nil
}

func (e *examiner) wouldShadow(module string) bool {
	loaded := mentions(startModules, module) || mentions(otherModules, module) && slices.Contains(e.python.imports, module)
	return isRunnerModule(module) || loaded && !e.names(module+".py") && !e.names(module+"/__init__.py")
}

// unlessRemoved lets a package's file go with the package.
func unlessRemoved(_ context.Context, _ *hardener, now, original *sandbox.File) (*sandbox.File, error) {
	if now == nil {
		return nil, nil
	}
	return original, nil
}

func holdsOnlyShims(_ context.Context, _ *hardener, now sandbox.File) (bool, error) {
	// Python has split these files at more kinds of line end than one, and skips a byte order mark.
	lines := strings.FieldsFunc(string(now.Data), func(r rune) bool { return r < ' ' && r != '\t' || strings.ContainsRune("\u0085\u2028\u2029\uFEFF", r) })
	runsCode := slices.ContainsFunc(lines, func(line string) bool {
		return (strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t")) && !packageShim().MatchString(strings.TrimSpace(line))
	})
	return now.Mode.IsRegular() && now.Data != nil && !runsCode, nil
}

package webapp

import (
	_ "embed"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/gin-gonic/gin"
	"sigs.k8s.io/yaml"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline/ruletest"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
	"dragnet/samples"
)

const (
	examplesPath = "/v1/examples"
	testSuffix   = ".test.yaml"
)

//go:embed lessons.yaml
var lessons []byte

// lesson is the text that goes with an example of lessons.yaml. Backquotes mark code.
type lesson struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// Task is a change to try, and Page the page of the manual that says more.
	Task string `json:"task"`
	Page string `json:"page"`
}

// example is a lesson or a rule of the library, in a request to textPath that it acts on.
type example struct {
	Name    string  `json:"name"`
	Type    string  `json:"type"`
	Lesson  *lesson `json:"lesson,omitempty"`
	Request struct {
		Rules     string            `json:"modRules"`
		Object    string            `json:"resourceManifest"`
		OldObject string            `json:"oldResourceManifest,omitempty"`
		Objects   string            `json:"objects,omitempty"`
		Operation v1beta1.Operation `json:"operation"`
		Namespace string            `json:"namespace"`
		UserInfo  *doc.Value        `json:"userInfo,omitempty"`
	} `json:"request"`
}

func (s *Server) listExamples(c *gin.Context) {
	examples, err := s.examples()
	if err != nil {
		panic(err) // the library is part of the program
	}
	c.JSON(http.StatusOK, examples)
}

func readExamples(systemNamespace string) ([]example, error) {
	tests, err := fs.Glob(samples.Library, "library/*"+testSuffix)
	if err != nil {
		return nil, err
	}
	var examples []example
	if err := yaml.UnmarshalStrict(lessons, &examples); err != nil {
		return nil, err
	}
	for _, test := range tests {
		var e example
		if err := e.read(strings.TrimSuffix(test, testSuffix), systemNamespace); err != nil {
			return nil, err
		}
		examples = append(examples, e)
	}
	return examples, nil
}

func (e *example) read(stem, systemNamespace string) error {
	rules, err := samples.Library.ReadFile(stem + ".yaml")
	if err != nil {
		return err
	}
	first, err := yamldoc.Parse(string(rules))
	if err != nil {
		return err
	}
	tests, err := samples.Library.ReadFile(stem + testSuffix)
	if err != nil {
		return err
	}
	file, err := manifest.Split(stem+testSuffix, tests)
	if err != nil {
		return err
	}
	test, err := ruletest.FirstExample(file)
	if err != nil {
		return err
	}

	e.Name, e.Type = path.Base(stem), first.Get("spec", "type").Text()
	r := &e.Request
	r.Rules = strings.ReplaceAll(string(rules), "namespace: "+v1beta1.DefaultSystemNamespace, "namespace: "+yamldoc.Scalar(systemNamespace))
	r.Object, r.Objects = shownYAML(test.Object), shownYAML(test.Objects...)
	r.Operation, r.Namespace, r.UserInfo = test.Operation, test.Namespace, test.User
	if old := test.OldObject; old != nil {
		r.OldObject = shownYAML(old)
	}
	return nil
}

package model_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/redactkit/redactkit/ner/model"
)

func ExampleInstaller_Install() {
	installer := model.New("/var/lib/myapp", &model.Options{
		Progress: func(done, total int64) { fmt.Printf("\r%d of %d MB", done/1e6, total/1e6) },
	})
	if err := installer.Install(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(installer.Paths())
}

func ExampleInstaller_SetToken() {
	installer := model.New("/var/lib/myapp", nil)
	installer.SetToken(os.Getenv("HF_TOKEN"))
	if err := installer.Install(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// A dashboard starts an install, shows its progress, and may cancel it.
func ExampleInstaller_Start() {
	installer := model.New("/var/lib/myapp", nil)
	if err := installer.Start(context.Background()); err != nil {
		log.Fatal(err)
	}
	defer installer.Cancel()
	for s := installer.Status(); s.State == "installing"; s = installer.Status() {
		fmt.Println(s.DoneBytes, "of", s.SizeBytes)
		time.Sleep(time.Second)
	}
}

func ExampleNew() {
	status := model.New("testdata/empty", nil).Status()
	fmt.Println(status.State, status.ModelRevision[:7])
	// Output: absent 7ffa9a0
}

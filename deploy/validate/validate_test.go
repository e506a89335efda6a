// Package validate checks the manifests against Kubernetes' own types. It is a module of its own so
// that nluhost does not depend on Kubernetes.
package validate

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"
)

func decode(t *testing.T, file string, objects ...any) {
	t.Helper()
	content, err := os.ReadFile("../" + file)
	if err != nil {
		t.Fatal(err)
	}
	documents := strings.Split(string(content), "\n---\n")
	if len(documents) != len(objects) {
		t.Fatalf("%s has %d documents, want %d", file, len(documents), len(objects))
	}
	for i, document := range documents {
		if err := yaml.UnmarshalStrict([]byte(document), objects[i]); err != nil {
			t.Fatalf("%s, document %d: %v", file, i+1, err)
		}
	}
}

func checkPod(t *testing.T, pod core.PodSpec) {
	t.Helper()
	container := pod.Containers[0]
	dockerfile, err := os.ReadFile("../Dockerfile")
	if err != nil || !strings.Contains(string(dockerfile), " -t "+container.Image+" ") {
		t.Errorf("the Dockerfile does not say how to build %s (%v)", container.Image, err)
	}
	if !slices.ContainsFunc(container.Env, func(v core.EnvVar) bool { return v.Name == "GOMAXPROCS" }) {
		t.Error("without GOMAXPROCS, memory grows with the node's cores")
	}
	for _, mount := range pod.Containers[0].VolumeMounts {
		if !slices.ContainsFunc(pod.Volumes, func(v core.Volume) bool { return v.Name == mount.Name }) {
			t.Errorf("there is no volume %q", mount.Name)
		}
	}
}

func TestServing(t *testing.T) {
	var deployment apps.Deployment
	var service core.Service
	var scaler autoscaling.HorizontalPodAutoscaler
	var budget policy.PodDisruptionBudget
	decode(t, "serve.yaml", &deployment, &service, &scaler, &budget)
	pod := deployment.Spec.Template
	checkPod(t, pod.Spec)
	for _, selector := range []map[string]string{
		deployment.Spec.Selector.MatchLabels, service.Spec.Selector, budget.Spec.Selector.MatchLabels,
	} {
		if len(selector) == 0 || !labels.SelectorFromSet(selector).Matches(labels.Set(pod.Labels)) {
			t.Errorf("the selector %v does not pick the pods", selector)
		}
	}
	container := pod.Spec.Containers[0]
	port := container.Ports[0]
	if !slices.Contains(container.Args, "0.0.0.0:"+strconv.Itoa(int(port.ContainerPort))) {
		t.Errorf("the server does not listen on port %d", port.ContainerPort)
	}
	for _, name := range []string{
		service.Spec.Ports[0].TargetPort.StrVal, container.ReadinessProbe.HTTPGet.Port.StrVal,
		container.LivenessProbe.HTTPGet.Port.StrVal,
	} {
		if name != port.Name {
			t.Errorf("there is no port %q", name)
		}
	}
	if target := scaler.Spec.ScaleTargetRef; target.Name != deployment.Name || target.Kind != deployment.Kind {
		t.Errorf("the autoscaler's target is %v", target)
	}
	if container.Resources.Requests.Cpu().IsZero() {
		t.Error("scaling on CPU needs a CPU request")
	}
}

func TestJob(t *testing.T) {
	var job batch.Job
	decode(t, "parse-job.yaml", &job)
	checkPod(t, job.Spec.Template.Spec)
	shards := job.Spec.Template.Spec.Containers[0].Env[0].Value
	if *job.Spec.CompletionMode != batch.IndexedCompletion || shards != strconv.Itoa(int(*job.Spec.Completions)) {
		t.Errorf("%d %s completions do not cover %s shards", *job.Spec.Completions, *job.Spec.CompletionMode, shards)
	}
}

func TestTraining(t *testing.T) {
	var deployment apps.Deployment
	var service core.Service
	decode(t, "train.yaml", &deployment, &service)
	pod := deployment.Spec.Template
	checkPod(t, pod.Spec)
	if !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
		t.Errorf("the selector %v does not pick the pod", service.Spec.Selector)
	}
	container := pod.Spec.Containers[0]
	home := container.Env[slices.IndexFunc(container.Env, func(v core.EnvVar) bool { return v.Name == "HF_HOME" })]
	for _, path := range []string{home.Value, "/models"} {
		if !slices.ContainsFunc(container.VolumeMounts, func(m core.VolumeMount) bool {
			return !m.ReadOnly && strings.HasPrefix(path, m.MountPath)
		}) {
			t.Errorf("%s cannot be written", path)
		}
	}
}

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"go.yaml.in/yaml/v3"
)

// container reads the first container of a manifest in deploy/.
func container(file string) (c struct {
	Args, Command []string
	Readiness     struct {
		Get struct{ Path string } `yaml:"httpGet"`
	} `yaml:"readinessProbe"`
}) {
	GinkgoHelper()
	var manifest struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []yaml.Node }
			}
		}
	}
	Expect(yaml.Unmarshal([]byte(read(filepath.Join(root, "deploy", file))), &manifest)).To(Succeed())
	Expect(manifest.Spec.Template.Spec.Containers[0].Decode(&c)).To(Succeed())
	return c
}

// Parsing changes nothing, so the proxy may send a POST again.
const proxyConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  upstream replicas { server %s max_fails=0; server %s max_fails=0; server %s max_fails=0; keepalive 16; }
  server {
    listen %s;
    location / {
      proxy_pass http://replicas; proxy_http_version 1.1; proxy_set_header Connection "";
      proxy_next_upstream error non_idempotent;
    }
  }
}`

var _ = Describe("The manifests", func() {
	It("run three replicas behind nginx through a rolling restart", func() {
		nginx, spec := tool("nginx"), container("serve.yaml")
		replica := func(model, address string) *service {
			GinkgoHelper()
			local := strings.NewReplacer("/models/bot.nlu", model, "0.0.0.0:5005", address, "5s", "1s")
			args := []string{mockPlugin()}
			for _, arg := range spec.Args {
				args = append(args, local.Replace(arg))
			}
			s := serveWith(command(args...))
			s.expect(200, "GET", spec.Readiness.Get.Path, "")
			return s
		}
		before, after := train(mockArgs("intent=before")...), train(mockArgs("intent=after")...)
		var replicas []*service
		var addresses []any
		for range 3 {
			s := replica(before, "127.0.0.1:0")
			replicas, addresses = append(replicas, s), append(addresses, strings.TrimPrefix(s.url, "http://"))
		}
		front := freeAddress()
		config := write("nginx.conf", fmt.Sprintf(proxyConfig, append(addresses, front)...))
		proxy := &service{
			launch(exec.Command(nginx, "-e", "stderr", "-p", filepath.Dir(config), "-c", config)),
			"http://" + front, newClient(),
		}
		Eventually(func() error { _, err := proxy.send("GET", "/", ""); return err }, patience).Should(Succeed())

		stop := proxy.traffic(8, "")
		for i, old := range replicas {
			old.Terminate()
			Eventually(old.Session, patience).Should(gexec.Exit(0))
			replica(after, addresses[i].(string))
		}
		Expect(proxy.intent()).To(Equal("after"))
		Expect(stop()).To(And(HaveKey("before"), HaveKey("after")))
	})

	It("train a model with an encoder, which then serves with no hub and no cache", func() {
		folder, spec := GinkgoT().TempDir(), container("train.yaml")
		local := strings.NewReplacer("/models", folder, "0.0.0.0:5005", "127.0.0.1:0")
		for i, arg := range spec.Args {
			spec.Args[i] = local.Replace(arg)
		}
		cmd := offline(spec.Args...)
		cmd.Env = append(cmd.Env, "NLUHOST_TOKEN=t", "NLUHOST_SET_TAGGERS__ENCODER__MODEL="+tinyEncoder())
		trainer := serveWith(cmd)
		trainer.expect(200, "GET", spec.Readiness.Get.Path, "")
		name := trainer.expect(200, "POST", "/model/train?token=t", teaBot).Header.Get("filename")
		Expect(run("inspect", filepath.Join(folder, name)).stdout).To(ContainSubstring("tagger-encoder"))
		s := serveWith(offline("serve", "--addr", "127.0.0.1:0", "-m", filepath.Join(folder, name)))
		Expect(s.parse(`{"text": "yes please"}`).Ranking).NotTo(BeEmpty())
	})

	It("parse a log in shards that hold every line once", func() {
		dir := GinkgoT().TempDir()
		var lines []string
		for i := range 1000 {
			lines = append(lines, strings.Repeat(fmt.Sprint("flight ", i), i%4))
		}
		writeIn(dir, "logs.txt", strings.Join(lines, "\n")+"\n\xff\n"+strings.Repeat("long ", 3000)+"\n")
		script := container("parse-job.yaml").Command
		script[2] = strings.NewReplacer("/models/bot.nlu", travelModel(), "/data", dir).Replace(script[2])
		for shard := range 3 {
			cmd := exec.Command(script[0], script[1:]...)
			cmd.Env = append(os.Environ(), "PATH="+scratch+":"+os.Getenv("PATH"),
				"SHARDS=3", fmt.Sprint("JOB_COMPLETION_INDEX=", shard))
			finish(cmd).ok()
			frames := framesOf(read(filepath.Join(dir, fmt.Sprintf("frames-%d.jsonl", shard))))
			Expect(frames).To(HaveLen((len(lines) + 2 - shard + 2) / 3))
			for i, f := range frames {
				if line := 3*i + shard; line < len(lines) {
					Expect(f.Text).To(Equal(lines[line]))
				} else {
					Expect(f.Error).NotTo(BeEmpty())
				}
			}
		}
	})
})

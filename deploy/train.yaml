# One server for POST /model/train, apart from those that parse. It needs the claim and the secret of serve.yaml,
# and writes to that claim. Its first training in a language downloads an encoder, so it must reach the hub.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nluhost-train
spec:
  replicas: 1
  selector:
    matchLabels: {app: nluhost-train}
  template:
    metadata:
      labels: {app: nluhost-train}
    spec:
      automountServiceAccountToken: false
      securityContext: {fsGroup: 65532}
      containers:
        - name: nluhost
          image: nluhost:0.1.0
          args: [serve, -m, /models, -c, "builtin:pretrained", --addr, "0.0.0.0:5005"]
          env:
            - {name: GOMAXPROCS, value: "2"}
            - {name: HF_HOME, value: /cache/huggingface}
            - name: NLUHOST_TOKEN
              valueFrom:
                secretKeyRef: {name: nluhost, key: token}
          ports:
            - {name: http, containerPort: 5005}
          # It is of use with no model loaded, when /readyz says 503.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /models}
            - {name: cache, mountPath: /cache}
            - {name: sockets, mountPath: /tmp}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: nluhost-models}
        - name: cache
          emptyDir: {sizeLimit: 2Gi}
        - name: sockets
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: nluhost-train
spec:
  selector: {app: nluhost-train}
  ports:
    - {name: http, port: 5005, targetPort: http}

# Stateless replicas behind a Service. They need a volume claim named nluhost-models that holds
# bot.nlu, and a secret: kubectl create secret generic nluhost --from-literal=token=...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nluhost
spec:
  selector:
    matchLabels: {app: nluhost}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: nluhost}
    spec:
      automountServiceAccountToken: false
      # The drain below, and then up to 25 s for requests under way.
      terminationGracePeriodSeconds: 35
      containers:
        - name: nluhost
          image: nluhost:0.1.0
          args: [serve, -m, /models/bot.nlu, --watch, --addr, "0.0.0.0:5005", --drain, 5s]
          env:
            # With no CPU limit, Go would size its pools, and so its memory, by the whole node.
            - {name: GOMAXPROCS, value: "2"}
            - name: NLUHOST_TOKEN
              valueFrom:
                secretKeyRef: {name: nluhost, key: token}
          ports:
            - {name: http, containerPort: 5005}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 320Mi}
            # For one model with the multilingual encoder, swapped under the worst load. 512Mi holds a default model.
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            - {name: sockets, mountPath: /tmp}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: nluhost-models, readOnly: true}
        - name: sockets
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: nluhost
spec:
  selector: {app: nluhost}
  ports:
    - {name: http, port: 5005, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: nluhost
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: nluhost}
  minReplicas: 3
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nluhost
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: nluhost}

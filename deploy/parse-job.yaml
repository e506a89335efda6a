# Parses /data/logs.txt into /data/frames-0.jsonl, frames-1.jsonl and so on. Shard I has lines I,
# I+8, I+16... counting from 0. To change the number of shards, change completions and SHARDS alike.
apiVersion: batch/v1
kind: Job
metadata:
  name: nluhost-parse
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 4
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {fsGroup: 65532}
      containers:
        - name: parse
          image: nluhost:0.1.0
          env:
            - {name: SHARDS, value: "8"}
            # With no CPU limit, Go would size its pools, and so its memory, by the whole node.
            - {name: GOMAXPROCS, value: "2"}
          # A shard gets its name only once it is whole. A line that cannot be parsed gets an "error" key.
          command:
            - sh
            - -ec
            - |
              out=/data/frames-$JOB_COMPLETION_INDEX.jsonl
              nluhost parse -m /models/bot.nlu --json --allow-bad-lines --shard "$JOB_COMPLETION_INDEX/$SHARDS" \
                </data/logs.txt >"$out.part"
              mv "$out.part" "$out"
          resources:
            requests: {cpu: "2", memory: 384Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: sockets, mountPath: /tmp}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: nluhost-models, readOnly: true}
        - name: data
          persistentVolumeClaim: {claimName: nluhost-data}
        - name: sockets
          emptyDir: {medium: Memory, sizeLimit: 1Mi}

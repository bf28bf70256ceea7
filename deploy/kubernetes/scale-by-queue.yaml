# Scales one stage's workers, and the service behind them, by the depth of its queue. It needs KEDA, a
# Prometheus that scrapes the gateway, a ReadWriteMany claim `tendrel-library`, and a secret `tendrel` with the
# TENDREL_* settings of docker-compose.yml. Other workers leave this queue out of their --queues.
apiVersion: apps/v1
kind: Deployment
metadata: {name: semantic-worker}
spec:
  selector: {matchLabels: {app: semantic-worker}}
  template:
    metadata: {labels: {app: semantic-worker}}
    spec:
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: worker
          image: tendrel-worker:0.1.0
          args: [worker, --queues, semantic, --concurrency, "4", --host, 0.0.0.0, --metrics-port, "9100"]
          envFrom: [{secretRef: {name: tendrel}}]
          volumeMounts: [{name: library, mountPath: /library}]
          resources: {requests: {cpu: 250m, memory: 1Gi}}
      volumes: [{name: library, persistentVolumeClaim: {claimName: tendrel-library}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: aligner}
spec:
  selector: {matchLabels: {app: aligner}}
  template:
    metadata: {labels: {app: aligner}}
    spec:
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: aligner
          image: tendrel-aligner:0.1.0
          args: [service, aligner, --host, 0.0.0.0, --metrics-port, "9100"]
          readinessProbe: {grpc: {port: 50051}, timeoutSeconds: 5}
          volumeMounts: [{name: library, mountPath: /library, readOnly: true}]
          resources: {requests: {cpu: "2", memory: 2Gi}}
      volumes: [{name: library, persistentVolumeClaim: {claimName: tendrel-library}}]
---
# Headless, so that the name resolves to every replica and gRPC balances over them.
apiVersion: v1
kind: Service
metadata: {name: aligner}
spec:
  clusterIP: None
  selector: {app: aligner}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: semantic-worker}
spec:
  scaleTargetRef: {name: semantic-worker}
  minReplicaCount: 0
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus:9090
        # Running tasks count, or the last worker would be stopped with its tasks in hand.
        query: max(tendrel_queue_depth{queue="semantic"} + tendrel_queue_running{queue="semantic"})
        threshold: "16"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: aligner}
spec:
  scaleTargetRef: {name: aligner}
  minReplicaCount: 1 # searches need one
  maxReplicaCount: 16
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus:9090
        query: max(sum by (instance) (tendrel_queue_depth{queue=~"literal|semantic"}))
        threshold: "8"
---
# Taggers follow their own queue, down to none: parallels do not wait for them. With none, annotation answers 503.
apiVersion: apps/v1
kind: Deployment
metadata: {name: tagger}
spec:
  selector: {matchLabels: {app: tagger}}
  template:
    metadata: {labels: {app: tagger}}
    spec:
      securityContext: {runAsNonRoot: true}
      containers:
        - name: tagger
          image: tendrel-transformer:0.1.0
          args: [service, tagger, --host, 0.0.0.0, --metrics-port, "9100"]
          env:
            - {name: TENDREL_TAGGER, value: bdrc}
            - {name: TENDREL_DEVICE, value: cuda}
            - {name: HF_HOME, value: /var/cache/tendrel/models}
          readinessProbe: {grpc: {port: 50051}, timeoutSeconds: 5}
          resources: {limits: {nvidia.com/gpu: 1}, requests: {cpu: "2", memory: 8Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: tagger}
spec:
  clusterIP: None
  selector: {app: tagger}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: tagger}
spec:
  scaleTargetRef: {name: tagger}
  minReplicaCount: 0
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus:9090
        query: max(tendrel_queue_depth{queue="layers"} + tendrel_queue_running{queue="layers"})
        threshold: "200"

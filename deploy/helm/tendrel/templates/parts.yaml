{{- range $name, $part := omit .Values.parts (empty .Values.bucket.url | ternary "indexer" "") }}
{{- $it := dict "root" $ "name" $name }}
{{- $isScaled := and $.Values.autoscaling.enabled $part.scaling }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "tendrel.name" $it }}
  labels: {{- include "tendrel.labels" $it | nindent 4 }}
spec:
  {{- if and (eq $name "index") (not $.Values.bucket.url) }}
  replicas: 1
  strategy: {type: Recreate}
  {{- else if not $isScaled }}
  replicas: {{ $part.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "tendrel.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tendrel.labels" $it | nindent 8 }}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      {{- include "tendrel.pod" $it | nindent 6 }}
          {{- $alive := "httpGet: {path: /metrics, port: 9100}" }}
          {{- $ready := $alive }}
          {{- if eq $name "gateway" }}
          {{- $alive = "httpGet: {path: /healthz, port: 8000}" }}
          {{- $ready = "httpGet: {path: /readyz, port: 8000}" }}
          args: [serve, --host, 0.0.0.0, --metrics-port, "9100"]
          {{- else if has $name (list "worker" "indexer") }}
          {{- $queues := eq $name "indexer" | ternary "seeds,vectors,upkeep" "tokens,literal,semantic,alignment,layers,reprocess" }}
          args: [worker, {{ if $.Values.bucket.url }}--queues, {{ quote $queues }}, {{ end }}--concurrency, {{ quote $part.concurrency }}, --host, 0.0.0.0, --metrics-port, "9100"]
          {{- else }}
          {{- /* Kubernetes's gRPC probe speaks no TLS. */}}
          {{- $alive = empty $.Values.grpcTlsSecret | ternary "grpc: {port: 50051}" "tcpSocket: {port: 50051}" }}
          {{- $ready = $alive }}
          args: [service, {{ $name }}, --host, 0.0.0.0, --metrics-port, "9100"]
          {{- end }}
          # A tagger may first have to download its models.
          startupProbe: { {{- $alive }}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 120}
          livenessProbe: { {{- $alive }}, periodSeconds: 30, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: { {{- $ready }}, periodSeconds: 10, timeoutSeconds: 5}
{{- if not (has $name (list "worker" "indexer")) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "tendrel.name" $it }}
  labels: {{- include "tendrel.labels" $it | nindent 4 }}
spec:
  selector: {{- include "tendrel.labels" $it | nindent 4 }}
  {{- if eq $name "gateway" }}
  ports: [{name: http, port: 8000}]
  {{- else }}
  # Headless, so that the name resolves to every replica and gRPC balances over them.
  clusterIP: None
  ports: [{name: grpc, port: 50051}]
  {{- end }}
{{- end }}
{{- if $isScaled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "tendrel.name" $it }}
  labels: {{- include "tendrel.labels" $it | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ include "tendrel.name" $it }}}
  minReplicaCount: {{ $part.scaling.min }}
  maxReplicaCount: {{ $part.scaling.max }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ quote $.Values.autoscaling.prometheus }}
        {{- $labels := printf "{queue=~%q,%s}" $part.scaling.queues $.Values.autoscaling.selector }}
        # Each gateway reports every queue. Running tasks count, or the last replica would be stopped in mid-task.
        query: {{ printf "sum(max by (queue) (tendrel_queue_depth%s + tendrel_queue_running%s))" $labels $labels | quote }}
        threshold: {{ quote $part.scaling.tasksPerReplica }}
{{- end }}
{{- end }}

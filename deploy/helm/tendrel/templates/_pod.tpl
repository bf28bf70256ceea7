{{/* Each of these takes a dict with the chart's `root`, and the `name` of a part. */}}

{{- define "tendrel.name" -}}
{{ .root.Release.Name | trunc 50 | trimSuffix "-" }}-{{ .name }}
{{- end }}

{{- define "tendrel.labels" -}}
app.kubernetes.io/name: tendrel
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{/* A pod's spec, up to its container's arguments and probes, which the caller adds. */}}
{{- define "tendrel.pod" -}}
{{- $values := .root.Values }}
{{- $part := index $values.parts .name }}
{{- $isCaller := has .name (list "gateway" "worker" "indexer") }}
{{- $hasLibrary := has .name (list "gateway" "worker" "embedder" "aligner") }}
{{- $hasIndex := has .name (list "index" "indexer") }}
{{- $hasBucket := and $values.bucket.url (or $hasLibrary $hasIndex) -}}
serviceAccountName: {{ quote $values.serviceAccount }}
automountServiceAccountToken: false
# Kubernetes would set variables such as TENDREL_INDEX_PORT for a release called tendrel.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson ($part.nodeSelector | default dict) }}
tolerations: {{ toJson ($part.tolerations | default list) }}
volumes:
  - {name: tmp, emptyDir: {}}
  - {name: cache, emptyDir: {}}
  {{- if $hasBucket }}
  - {name: library, emptyDir: {}}
  {{- else if $hasLibrary }}
  - {name: library, persistentVolumeClaim: {claimName: {{ quote $values.libraryClaim }}}}
  {{- else if eq .name "index" }}
  - {name: index, persistentVolumeClaim: {claimName: {{ include "tendrel.name" . }}}}
  {{- end }}
  {{- with $values.grpcTlsSecret }}
  - {name: tls, secret: {secretName: {{ quote . }}{{ if $isCaller }}, items: [{key: ca.crt, path: ca.crt}]{{ end }}}}
  {{- end }}
containers:
  - name: {{ .name }}
    image: "{{ $values.image.prefix }}{{ $part.image | default .name }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
    imagePullPolicy: {{ $values.image.pullPolicy }}
    resources: {{ toJson $part.resources }}
    securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: cache, mountPath: /var/cache/tendrel}
      {{- if or $hasBucket $hasLibrary }}
      - {name: library, mountPath: /library, readOnly: {{ and (not $hasBucket) (eq .name "aligner") }}}
      {{- else if eq .name "index" }}
      - {name: index, mountPath: /library}
      {{- end }}
      {{- if $values.grpcTlsSecret }}
      - {name: tls, mountPath: /tls, readOnly: true}
      {{- end }}
    env:
      {{- $settings := dict }}
      {{- $secrets := list "GRPC_TOKEN" }}
      {{- if $isCaller }}
        {{- $secrets = concat $secrets (list "DATABASE_URL" "REDIS_URL") }}
        {{- range without (list "tokenizer" "embedder" "index" "aligner" "tagger") ($hasIndex | ternary "index" "") }}
          {{- $address := printf "%s:50051" (include "tendrel.name" (dict "root" $.root "name" .)) }}
          {{- $_ := set $settings (printf "%s_ADDRESS" (upper .)) $address }}
        {{- end }}
        {{- if $values.grpcTlsSecret }}{{ $_ := set $settings "GRPC_CA" "/tls/ca.crt" }}{{ end }}
      {{- else if $values.grpcTlsSecret }}
        {{- $settings = dict "GRPC_CERTIFICATE" "/tls/tls.crt" "GRPC_KEY" "/tls/tls.key" }}
      {{- end }}
      {{- if $hasBucket }}
        {{- $secrets = concat $secrets (list "BUCKET_KEY_ID" "BUCKET_KEY") }}
        {{- $_ := merge $settings (dict "BUCKET_URL" $values.bucket.url "BUCKET_ENDPOINT" $values.bucket.endpoint "CACHE_SIZE" $values.bucket.cacheSize) }}
        {{- if eq .name "index" }}{{ $secrets = append $secrets "DATABASE_URL" }}{{ end }}
      {{- end }}
      {{- if $hasIndex }}{{ $secrets = append $secrets "QDRANT_KEY" }}{{ end }}
      {{- if eq .name "tagger" }}
        {{- $secrets = append $secrets "LLM_KEY" }}
        {{- $_ := set $settings "LLM_CACHE" "/var/cache/tendrel/llm" }}
      - {name: HF_HOME, value: /var/cache/tendrel/models}
      {{- end }}
      {{- range $key, $value := mergeOverwrite $settings $values.settings ($part.settings | default dict) }}
      - {name: TENDREL_{{ $key }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
      {{- end }}
      {{- range $secrets }}
      - name: TENDREL_{{ . }}
        valueFrom:
          secretKeyRef: {name: {{ quote $values.secret }}, key: TENDREL_{{ . }}, optional: {{ not (hasSuffix "_URL" .) }}}
      {{- end }}
{{- end }}

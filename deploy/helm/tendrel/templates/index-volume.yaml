{{- if not .Values.bucket.url }}
{{- $it := dict "root" $ "name" "index" }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "tendrel.name" $it }}
  labels: {{- include "tendrel.labels" $it | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ .Values.indexVolume.size }}}}
  {{- with .Values.indexVolume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}

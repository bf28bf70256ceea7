{{- $it := dict "root" $ "name" "migration" }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "tendrel.name" $it }}
  labels: {{- include "tendrel.labels" $it | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "tendrel.labels" $it | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "tendrel.pod" (dict "root" $ "name" "worker") | nindent 6 }}
          args: [migrate]

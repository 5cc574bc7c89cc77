{{- $archive := .Values.archive | default dict }}
{{- if ($archive.volume).enabled }}
{{- $volume := $archive.volume }}
{{- $mode := $volume.accessMode | default "ReadWriteOnce" }}
{{- if $archive.bucket }}
{{- fail "Set either archive.bucket or archive.volume.enabled, not both." }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (ne $mode "ReadWriteMany") }}
{{- fail "Any replica may come to write the archive. Use archive.bucket, or archive.volume.accessMode=ReadWriteMany, or replicas=1." }}
{{- end }}
{{- if not $volume.existingClaim -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "kube-bench-exporter.metadata" (list . "archive") | nindent 2 }}
  # The past cannot be scanned again, so the claim outlives the release.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [{{ $mode }}]
  {{- with $volume.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ $volume.size | default "5Gi" }}
{{- end }}
{{- end }}

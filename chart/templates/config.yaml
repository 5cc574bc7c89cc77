{{- define "kube-bench-exporter.config" -}}
{{- $config := deepCopy .Values.config }}
{{- $_ := set $config "namespace" .Release.Namespace }}
{{- $_ := set $config "cronjob" (include "kube-bench-exporter.cronjob" .) }}
{{- $_ := set $config "waivers" "/etc/kube-bench-exporter/waivers/waivers.yaml" }}
{{- if eq $config.store "cluster" }}
{{- /* For one replica too: during a rolling update there are two. */}}
{{- $_ := set $config "leaderElect" true }}
{{- else }}
{{- $_ := set $config "cacheDir" "/var/lib/kube-bench-exporter" }}
{{- end }}
{{- with .Values.archive }}
{{- if .bucket }}{{ $_ := set $config "archive" (print "s3://" (trimPrefix "s3://" .bucket)) }}{{ end }}
{{- if (.volume).enabled }}{{ $_ := set $config "archive" "/var/lib/kube-bench-archive/archive" }}{{ end }}
{{- with .endpoint }}{{ $_ := set $config "archiveEndpoint" . }}{{ end }}
{{- if .keySecret }}{{ $_ := set $config "archiveKey" "/etc/kube-bench-exporter/archive-key/key.pem" }}{{ end }}
{{- if and (not $config.archive) (or .endpoint .keySecret .credentialsSecret) }}
{{- fail "The archive has no place. Set archive.bucket, or archive.volume.enabled." }}
{{- end }}
{{- end }}
{{- if .Values.secure.enabled }}
{{- $_ := set $config "auth" "kubernetes" }}
{{- if .Values.secure.existingSecret }}
{{- $_ := set $config "tls" "files" }}
{{- $_ := set $config "tlsCertFile" "/etc/kube-bench-exporter/tls/tls.crt" }}
{{- $_ := set $config "tlsKeyFile" "/etc/kube-bench-exporter/tls/tls.key" }}
{{- else }}
{{- $service := include "kube-bench-exporter.fullname" . }}
{{- $host := printf "%s.%s" $service .Release.Namespace }}
{{- $_ := set $config "tls" "self-signed" }}
{{- $_ := set $config "tlsName" (concat (list (print $host ".svc") (print $host ".svc.cluster.local") $host $service) ($config.tlsName | default list)) }}
{{- end }}
{{- end }}
{{- toYaml $config }}
{{- end -}}

apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kube-bench-exporter.metadata" (list . "exporter") | nindent 2 }}
data:
  config.yaml: |
    {{- include "kube-bench-exporter.config" . | nindent 4 }}
{{- if not .Values.existingWaiversConfigMap }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kube-bench-exporter.metadata" (list . "waivers") | nindent 2 }}
data:
  waivers.yaml: |
    {{- dict "waivers" (.Values.waivers | default list) | toYaml | nindent 4 }}
    {{- with .Values.reviews }}{{ dict "reviews" . | toYaml | nindent 4 }}{{ end }}
{{- else if or .Values.waivers .Values.reviews }}
{{- fail "Set either waivers and reviews, or existingWaiversConfigMap, not both." }}
{{- end }}

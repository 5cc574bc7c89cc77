{{- if .Values.prometheusRule.enabled }}
{{- $values := .Values.prometheusRule }}
{{- if hasKey ($values.ruleLabels | default dict) "cluster" }}
{{- fail "prometheusRule.ruleLabels cannot set cluster, by which the rules keep clusters apart. Use Prometheus's externalLabels." }}
{{- end }}
{{- $disabled := $values.disabled | default list }}
{{- $unknown := $disabled }}
{{- $groups := list }}
{{- /* No tpl: the files hold Prometheus's own templating. */}}
{{- range $path, $_ := .Files.Glob "files/alerts/*.yaml" }}
  {{- range ($.Files.Get $path | fromYaml).groups }}
    {{- $rules := list }}
    {{- range .rules }}
      {{- if .alert }}
        {{- $unknown = without $unknown .alert }}
        {{- $labels := merge dict ($values.ruleLabels | default dict) (dict "namespace" $.Release.Namespace) (.labels | default dict) }}
        {{- /* An AlertmanagerConfig sees only the alerts of its own namespace. An offender's comes first. */}}
        {{- if (.labels).namespace }}
          {{- $_ := set $labels "namespace" (printf "{{ or $labels.object_namespace %q }}" $labels.namespace) }}
        {{- end }}
        {{- $_ := set . "labels" $labels }}
        {{- if $values.runbookUrl }}
          {{- $_ := set .annotations "runbook_url" (replace "docs/alerts.md" $values.runbookUrl .annotations.runbook_url) }}
        {{- end }}
      {{- end }}
      {{- if not (has .alert $disabled) }}{{ $rules = append $rules . }}{{ end }}
    {{- end }}
    {{- if $rules }}{{ $groups = append $groups (set . "rules" $rules) }}{{ end }}
  {{- end }}
{{- end }}
{{- with $unknown }}
{{- fail (printf "prometheusRule.disabled names no alert of this chart: %s" (join ", " .)) }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "kube-bench-exporter.metadata" (list . "exporter" $values.additionalLabels) | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}

{{- define "kube-bench-exporter.clusterScanner" -}}
pod:
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile: { type: RuntimeDefault }
container:
  env:
    - { name: HOME, value: /tmp }
    - { name: KUBECONFIG, value: /etc/kubectl/config }
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: { drop: [ALL] }
volumes:
  - name: kubectl
    configMap:
      name: {{ include "kube-bench-exporter.cronjob" . }}-kubectl
mounts:
  - { name: kubectl, mountPath: /etc/kubectl, readOnly: true }
{{- end }}

{{- if and .Values.clusterScanner.enabled (ne .Values.config.strategy "daemonset") }}
{{- $platform := include "kube-bench-exporter.platform" . | fromYaml }}
{{- $cronjob := include "kube-bench-exporter.cronjob" . }}
{{- $values := .Values.clusterScanner }}
{{- $benchmark := .Values.scanner.benchmark }}
{{- /* Ids are skipped only where it is known what they mean, and where no --skip of the user's would be lost. */}}
{{- $custom := or .Values.scanner.benchmarkConfigMap $values.args (regexMatch "--(skip|benchmark|version|config)" (join " " $values.extraArgs)) }}
{{- $knowsIds := and (not $custom) (or (not $benchmark) (regexMatch $platform.withObjectChecks.benchmarks $benchmark)) }}
{{- $audits := dict "skips" list "auditRules" $platform.auditRules }}
{{- if and $knowsIds (include "kube-bench-exporter.checksObjects" .) }}{{ $audits = $platform.withObjectChecks }}{{ end }}
{{- /* What the user skips, by its id or its group's, stays INFO. */}}
{{- $skipped := $values.skip | default list | join "," | splitList "," }}
{{- $left := list }}
{{- range $audits.skips }}
{{- if not (or (has . $skipped) (has (regexReplaceAll "[.][0-9]+$" . "") $skipped)) }}{{ $left = append $left . }}{{ end }}
{{- end }}
{{- $rules := concat $audits.auditRules ($values.extraRules | default list) }}
{{- include "kube-bench-exporter.scannerAccount" (dict "root" . "role" "cluster" "rules" $rules) }}
---
# Given --as, as in controls 5.1.2 and 5.1.4, kubectl ignores the pod's credentials unless a kubeconfig names them.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $cronjob }}-kubectl
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kube-bench-exporter.labels" (list . "cluster-scanner") | nindent 4 }}
data:
  config: |
    apiVersion: v1
    kind: Config
    current-context: pod
    contexts:
      - name: pod
        context:
          cluster: pod
          user: pod
    clusters:
      - name: pod
        cluster:
          server: https://kubernetes.default.svc
          certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    users:
      - name: pod
        user:
          tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
---
{{ $own := include "kube-bench-exporter.clusterScanner" . | fromYaml }}
{{- $_ := set $own "root" . }}
{{- include "kube-bench-exporter.scannerTemplate" (merge $own (dict
  "role" "cluster"
  "name" (print $cronjob "-cluster")
  "values" $values
  "skips" $left
  "podAnnotations" (empty $left | ternary dict (dict "kube-bench-exporter/left-to-objects" (join "," $left)))
  "jobAnnotations" (dict "kube-bench-exporter/own-objects" (replace "*" (include "kube-bench-exporter.fullname" .) "Deployment/*,Service/*,RoleBinding/*"))
  "args" $platform.clusterArgs)) }}
{{- end }}

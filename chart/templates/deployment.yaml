{{- $name := include "kube-bench-exporter.fullname" . }}
{{- $inFiles := eq .Values.config.store "dir" }}
{{- $scheme := ternary "HTTPS" "HTTP" .Values.secure.enabled }}
{{- $certificate := and .Values.secure.enabled .Values.secure.existingSecret }}
{{- $archive := .Values.archive | default dict }}
{{- $archiveVolume := $archive.volume | default dict }}
{{- $oneAtATime := or .Values.persistence.enabled (and $archiveVolume.enabled (ne (toString $archiveVolume.accessMode) "ReadWriteMany")) | empty | not }}
{{- if and $inFiles (gt (int .Values.replicas) 1) }}
{{- fail "Replicas share results only through the cluster. Set config.store=cluster, or replicas=1." }}
{{- end }}
{{- if and .Values.persistence.enabled (not $inFiles) }}
{{- fail "The cluster store needs no volume. Set config.store=dir, or persistence.enabled=false." }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kube-bench-exporter.metadata" (list . "exporter") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      # A new pod is ready before an old one goes, unless they would need the same volume.
      maxSurge: {{ ternary 0 1 $oneAtATime }}
      maxUnavailable: {{ ternary 1 0 $oneAtATime }}
  selector:
    matchLabels:
      {{- include "kube-bench-exporter.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "kube-bench-exporter.labels" (list . "exporter" .Values.podLabels) | nindent 8 }}
      annotations:
        checksum/config: {{ include "kube-bench-exporter.config" . | sha256sum | quote }}
        {{- with (.Values.serviceAccount).annotations }}
        # A cloud's credentials are given to a pod only when it is made.
        checksum/account: {{ toYaml . | sha256sum | quote }}
        {{- end }}
        {{- if .Values.scrapeAnnotations }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "9980"
        prometheus.io/scheme: {{ lower $scheme }}
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      {{- include "kube-bench-exporter.fields" (set (pick .Values "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity") "securityContext" .Values.podSecurityContext) | nindent 6 }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "kube-bench-exporter.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: exporter
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args: [serve]
          env:
            # As a variable, it also serves the commands that `kubectl exec` runs.
            - name: KUBE_BENCH_EXPORTER_CONFIG
              value: /etc/kube-bench-exporter/config/config.yaml
            {{- with $archive.region }}
            - { name: AWS_REGION, value: {{ quote . }} }
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with $archive.credentialsSecret }}
          envFrom:
            - secretRef: { name: {{ quote . }} }
          {{- end }}
          ports:
            - { name: metrics, containerPort: 9980, protocol: TCP }
          startupProbe:
            httpGet: { path: /healthz, port: metrics, scheme: {{ $scheme }} }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: metrics, scheme: {{ $scheme }} }
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics, scheme: {{ $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 5
          {{- include "kube-bench-exporter.fields" (pick .Values "resources" "securityContext") | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /etc/kube-bench-exporter/config, readOnly: true }
            - { name: waivers, mountPath: /etc/kube-bench-exporter/waivers, readOnly: true }
            {{- if $certificate }}
            - { name: tls, mountPath: /etc/kube-bench-exporter/tls, readOnly: true }
            {{- end }}
            {{- if $inFiles }}
            - { name: results, mountPath: /var/lib/kube-bench-exporter }
            {{- end }}
            {{- if $archiveVolume.enabled }}
            - { name: archive, mountPath: /var/lib/kube-bench-archive }
            {{- end }}
            {{- if $archive.keySecret }}
            - { name: archive-key, mountPath: /etc/kube-bench-exporter/archive-key, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        - name: waivers
          configMap:
            name: {{ .Values.existingWaiversConfigMap | default (print (include "kube-bench-exporter.cronjob" .) "-waivers") }}
        {{- if $certificate }}
        - name: tls
          secret:
            secretName: {{ $certificate }}
        {{- end }}
        {{- if .Values.persistence.enabled }}
        - name: results
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default $name }}
        {{- else if $inFiles }}
        - name: results
          emptyDir: {}
        {{- end }}
        {{- if $archiveVolume.enabled }}
        - name: archive
          persistentVolumeClaim:
            claimName: {{ $archiveVolume.existingClaim | default (print (include "kube-bench-exporter.cronjob" .) "-archive") }}
        {{- end }}
        {{- with $archive.keySecret }}
        - name: archive-key
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- if and .Values.podDisruptionBudget.enabled (gt (int .Values.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "kube-bench-exporter.metadata" (list . "exporter") | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "kube-bench-exporter.selector" . | nindent 6 }}
{{- end }}

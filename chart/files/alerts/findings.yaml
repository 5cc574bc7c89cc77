# Made by `npm run generate` from alerts/findings.yaml.
# What the scans found: one alert per control, however many nodes it concerns. Runbooks: docs/alerts.md.
#
# Each rule aggregates `job` and `instance` away, so replicas and restarts make no new alert.
# Its last part, from `or 0 *`, holds an alert as it is while the cluster's exporter reports no results, for up to a day.
# The value of a held alert is 0.
groups:
  - name: kube-bench-findings
    rules:
      - alert: KubeBenchControlFailing
        expr: |
          max by (cluster, benchmark, target, control) (kube_bench_control_nodes{status="FAIL"}) > 0
          or 0 * group by (cluster, benchmark, target, control) (ALERTS{alertname="KubeBenchControlFailing"})
            unless on (cluster) kube_bench_control_nodes{status="FAIL"}
            and on (cluster) last_over_time(kube_bench_exporter_build_info[1d])
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            Control {{ $labels.control }}
            {{ if $value }}fails on {{ $value }} node{{ if gt $value 1.0 }}s{{ end }}{{ else }}failed when last reported{{ end }}
            {{- with query (printf "kube_bench_control_info{%s} or last_over_time(kube_bench_control_info{%s}[1d])" $control $control) }}: {{ . | first | label "title" }}{{ end }}
          description: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            {{ $nodes := query (printf "group by (node) (kube_bench_control_status{%s,status='FAIL'})" $control) | sortByLabel "node" -}}
            {{ $sizes := query (printf "max by (group) (kube_bench_group_nodes{cluster=%q,group!=''})" $labels.cluster) | sortByLabel "group" -}}
            {{ $groups := query (printf "max by (group) (kube_bench_group_control_nodes{%s,group!='',status='FAIL'})" $control) | sortByLabel "group" -}}
            Control {{ $labels.control }} of {{ $labels.benchmark }} fails
            {{- range $i, $group := $groups }}{{ if lt $i 5 }}{{ if $i }},{{ else }} on{{ end }}
            {{- range $sizes }}{{ if eq .Labels.group $group.Labels.group }}
            {{- if eq .Value $group.Value }} all {{ .Value }} of{{ else }} {{ $group.Value }} of {{ .Value }} in{{ end }} {{ .Labels.group }}{{ end }}{{ end }}
            {{- else if eq $i 5 }} and other groups{{ end }}{{ end }}
            {{- if and $groups (le (len $sizes) 5) }}{{ range $size := $sizes }}{{ $spared := true }}
            {{- range $groups }}{{ if eq .Labels.group $size.Labels.group }}{{ $spared = false }}{{ end }}{{ end }}
            {{- if $spared }}, none of {{ $size.Labels.group }}{{ end }}{{ end }}{{ end }}
            {{- range $i, $node := $nodes }}{{ if lt $i 5 }}{{ if $i }},{{ else if $groups }}:{{ else }} on{{ end }} {{ $node.Labels.node }}{{ end }}{{ end }}
            {{- if gt (len $nodes) 5 }} and others, {{ len $nodes }} in all{{ end }}.
            {{- with query (printf "kube_bench_control_info{%s} or last_over_time(kube_bench_control_info{%s}[1d])" $control $control) }}
            {{- with . | first | label "remediation" }} Remedy: {{ . }}{{ end }}{{ end }}
          runbook_url: docs/alerts.md#kubebenchcontrolfailing

      # A change from PASS to a measured failure, unless the node has passed again since.
      - alert: KubeBenchControlRegressed
        expr: |
          count by (cluster, benchmark, target, control) (
            max by (cluster, benchmark, target, control, node) (
              kube_bench_control_changed_timestamp_seconds{from="PASS", to=~"FAIL|ERROR"}
              or kube_bench_control_changed_timestamp_seconds{from="PASS", to="WARN"}
                and on (cluster, benchmark, target, control) kube_bench_control_info{check="automated"}
            )
            unless
            max by (cluster, benchmark, target, control, node) (kube_bench_control_changed_timestamp_seconds{to="PASS"})
            > max by (cluster, benchmark, target, control, node) (kube_bench_control_changed_timestamp_seconds{from="PASS", to=~"FAIL|ERROR|WARN"})
          )
          or 0 * group by (cluster, benchmark, target, control) (ALERTS{alertname="KubeBenchControlRegressed"})
            unless on (cluster) kube_bench_control_nodes{status="FAIL"}
            and on (cluster) last_over_time(kube_bench_exporter_build_info[1d])
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            Control {{ $labels.control }}
            {{ if $value }}has regressed on {{ $value }} node{{ if gt $value 1.0 }}s{{ end }}{{ else }}had regressed when last reported{{ end }}
            {{- with query (printf "kube_bench_control_info{%s} or last_over_time(kube_bench_control_info{%s}[1d])" $control $control) }}: {{ . | first | label "title" }}{{ end }}
          description: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            {{ $left := printf "max by (node) (kube_bench_control_changed_timestamp_seconds{%s,from='PASS',to=~'FAIL|ERROR|WARN'})" $control -}}
            {{ $back := printf "max by (node) (kube_bench_control_changed_timestamp_seconds{%s,to='PASS'})" $control -}}
            {{ $nodes := query (printf "%s unless %s > %s" $left $back $left) | sortByLabel "node" -}}
            {{ $sizes := query (printf "max by (group) (kube_bench_group_nodes{cluster=%q,group!=''})" $labels.cluster) | sortByLabel "group" -}}
            {{ $groups := query (printf "count by (group) (group by (node, group) (kube_bench_node_info{cluster=%q,group!=''}) and on (node) (%s unless %s > %s))" $labels.cluster $left $back $left) | sortByLabel "group" -}}
            Control {{ $labels.control }} of {{ $labels.benchmark }} has stopped passing
            {{- range $i, $group := $groups }}{{ if lt $i 5 }}{{ if $i }},{{ else }} on{{ end }}
            {{- range $sizes }}{{ if eq .Labels.group $group.Labels.group }}
            {{- if eq .Value $group.Value }} all {{ .Value }} of{{ else }} {{ $group.Value }} of {{ .Value }} in{{ end }} {{ .Labels.group }}{{ end }}{{ end }}
            {{- else if eq $i 5 }} and other groups{{ end }}{{ end }}
            {{- if and $groups (le (len $sizes) 5) }}{{ range $size := $sizes }}{{ $spared := true }}
            {{- range $groups }}{{ if eq .Labels.group $size.Labels.group }}{{ $spared = false }}{{ end }}{{ end }}
            {{- if $spared }}, none of {{ $size.Labels.group }}{{ end }}{{ end }}{{ end }}
            {{- range $i, $node := $nodes }}{{ if lt $i 5 }}{{ if $i }},{{ else if $groups }}:{{ else }} on{{ end }} {{ $node.Labels.node }}{{ end }}{{ end }}
            {{- if gt (len $nodes) 5 }} and others, {{ len $nodes }} in all{{ end }}.
            {{- with query (printf "kube_bench_control_info{%s} or last_over_time(kube_bench_control_info{%s}[1d])" $control $control) }}
            {{- with . | first | label "remediation" }} Remedy: {{ . }}{{ end }}{{ end }}
          runbook_url: docs/alerts.md#kubebenchcontrolregressed

      - alert: KubeBenchControlInconclusive
        expr: |
          count by (cluster, benchmark, target, control) (
            group by (cluster, benchmark, target, control, node) (
              kube_bench_control_status{status="ERROR"} or kube_bench_control_audit_error
            )
          )
          or 0 * group by (cluster, benchmark, target, control) (ALERTS{alertname="KubeBenchControlInconclusive"})
            unless on (cluster) kube_bench_control_nodes{status="FAIL"}
            and on (cluster) last_over_time(kube_bench_exporter_build_info[1d])
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            Control {{ $labels.control }} could not be checked
            {{ if $value }}on {{ $value }} node{{ if gt $value 1.0 }}s{{ end }}{{ else }}when last reported{{ end }}
            {{- with query (printf "kube_bench_control_info{%s} or last_over_time(kube_bench_control_info{%s}[1d])" $control $control) }}: {{ . | first | label "title" }}{{ end }}
          description: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            {{ $nodes := query (printf "group by (node) (kube_bench_control_status{%s,status='ERROR'} or kube_bench_control_audit_error{%s})" $control $control) | sortByLabel "node" -}}
            The audit of control {{ $labels.control }} of {{ $labels.benchmark }} was refused or did not run
            {{- range $i, $node := $nodes }}{{ if lt $i 5 }}{{ if $i }},{{ else }} on{{ end }} {{ $node.Labels.node }}{{ end }}{{ end }}
            {{- if gt (len $nodes) 5 }} and others, {{ len $nodes }} in all{{ end }}.
            Its verdict proves nothing. Check the scanner's permissions, hostPID and benchmark.
          runbook_url: docs/alerts.md#kubebenchcontrolinconclusive

      # `namespace` is the offender's, for routing. It is absent for an object that has none.
      - alert: KubeBenchNewOffender
        expr: |
          count by (cluster, benchmark, target, control, object_namespace) (
            group by (cluster, benchmark, target, control, object_namespace, kind, name) (
              kube_bench_offender_first_seen_timestamp_seconds{severity="high"}
              or kube_bench_offender_first_seen_timestamp_seconds
                and on (cluster, benchmark, target, control) kube_bench_control_nodes{status="FAIL"} > 0
            )
          )
          or 0 * group by (cluster, benchmark, target, control, object_namespace) (ALERTS{alertname="KubeBenchNewOffender"})
            unless on (cluster) kube_bench_control_nodes{status="FAIL"}
            and on (cluster) last_over_time(kube_bench_exporter_build_info[1d])
        labels:
          severity: warning
          namespace: '{{ $labels.object_namespace }}'
        annotations:
          summary: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            Control {{ $labels.control }}
            {{ if $value }}has {{ $value }} new offender{{ if gt $value 1.0 }}s{{ end }}{{ else }}had new offenders when last reported{{ end }}
            {{- with $labels.object_namespace }} in {{ . }}{{ end }}
            {{- with query (printf "kube_bench_control_info{%s} or last_over_time(kube_bench_control_info{%s}[1d])" $control $control) }}: {{ . | first | label "title" }}{{ end }}
          description: >-
            {{ $control := printf "cluster=%q,benchmark=%q,target=%q,control=%q" $labels.cluster $labels.benchmark $labels.target $labels.control -}}
            {{ $objects := query (printf "group by (kind, name) (kube_bench_offender_first_seen_timestamp_seconds{%s,object_namespace=%q})" $control $labels.object_namespace) | sortByLabel "name" -}}
            New against control {{ $labels.control }} of {{ $labels.benchmark }}
            {{- range $i, $object := $objects }}{{ if lt $i 5 }}{{ if $i }},{{ else }}:{{ end }} {{ $object.Labels.kind }}/{{ $object.Labels.name }}{{ end }}{{ end }}
            {{- if gt (len $objects) 5 }} and others, {{ len $objects }} in all{{ end }}.
            See what to change with: kube-bench-exporter offenders {{ $labels.control }}
          runbook_url: docs/alerts.md#kubebenchnewoffender

      - alert: KubeBenchWaiverExpiring
        expr: |
          min by (cluster, waiver, owner) (kube_bench_waiver_expiry_timestamp_seconds) > time() < time() + 14 * 86400
          or 0 * group by (cluster, waiver, owner) (ALERTS{alertname="KubeBenchWaiverExpiring"})
            unless on (cluster) kube_bench_nodes
            and on (cluster) last_over_time(kube_bench_exporter_build_info[1d])
        labels:
          # Not info, which kube-prometheus-stack mutes.
          severity: warning
        annotations:
          summary: Waiver {{ $labels.waiver }} of {{ $labels.owner }} ends within 14 days
          description: >-
            Waiver {{ $labels.waiver }} ends {{ if $value }}at {{ humanizeTimestamp $value }}{{ else }}soon{{ end }},
            and the findings that it covers will then count again. Mend them, or renew the waiver.
          runbook_url: docs/alerts.md#kubebenchwaiverexpiring

      # It goes on after the end, because a manual control raises no other alert.
      - alert: KubeBenchReviewDue
        expr: |
          min by (cluster, review, reviewer) (kube_bench_review_expiry_timestamp_seconds) < time() + 14 * 86400
          or 0 * group by (cluster, review, reviewer) (ALERTS{alertname="KubeBenchReviewDue"})
            unless on (cluster) kube_bench_nodes
            and on (cluster) last_over_time(kube_bench_exporter_build_info[1d])
        labels:
          severity: warning
        annotations:
          summary: Review {{ $labels.review }} of {{ $labels.reviewer }} is due
          description: >-
            Review {{ $labels.review }} {{ if $value }}holds until {{ humanizeTimestamp $value }}{{ else }}is due{{ end }}.
            After that its controls are manual warnings again. Review them anew, or remove the entry.
          runbook_url: docs/alerts.md#kubebenchreviewdue

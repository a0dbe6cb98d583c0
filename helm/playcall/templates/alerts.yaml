{{- if .Values.alerts.enabled }}
{{- $pods := printf "namespace=%q, job=%q" .Release.Namespace (include "playcall.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "playcall.name" . }}
  labels:
    {{- merge (include "playcall.labels" . | fromYaml) .Values.alerts.labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: playcall
      rules:
        - alert: PlaycallDown
          expr: absent(up{ {{- $pods -}} } == 1)
          for: 2m
          labels:
            severity: critical
            namespace: {{ quote .Release.Namespace }}
            job: {{ include "playcall.name" . }}
          annotations:
            summary: No Playcall server can be scraped.

        - alert: PlaycallErrors
          expr: |
            sum by (namespace, job, code) (rate(playcall_errors_total{ {{- $pods -}} }[5m]))
              > {{ .Values.alerts.errorsPerSecond }}
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: {{ `'{{ $value | humanize }} calls a second fail with {{ $labels.code }}.'` }}

        - alert: PlaycallSlow
          expr: |
            histogram_quantile(
              0.99, sum by (namespace, job, policy, le) (rate(playcall_latency_seconds_bucket{ {{- $pods -}} }[5m]))
            ) > {{ .Values.alerts.latencySeconds }}
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: {{ `'One call in a hundred to {{ $labels.policy }} takes over {{ $value | humanizeDuration }}.'` }}

        - alert: PlaycallNearCapacity
          expr: |
            sum without (policy) (playcall_open_games{ {{- $pods -}} }) / playcall_max_games{ {{- $pods -}} }
              > {{ .Values.alerts.capacity }}
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: {{ `'{{ $labels.instance }} holds {{ $value | humanizePercentage }} of the games that it may.'` }}

        # increase() would miss a failure that is counted before the first scrape, as one at start is.
        - alert: PlaycallLoadFailed
          expr: |
            max by (namespace, job, policy) (
              increase(playcall_load_failures_total{ {{- $pods -}} }[30m]) > 0
              or
              playcall_load_failures_total{ {{- $pods -}} } > 0 unless playcall_load_failures_total{ {{- $pods -}} } offset 30m
            )
          labels:
            severity: warning
          annotations:
            summary: {{ `'A version of {{ $labels.policy }} did not load. The log says why.'` }}

        - alert: PlaycallReleaseIgnored
          expr: max by (namespace, job, policy) (playcall_release_ignored{ {{- $pods -}} }) > 0
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: {{ `'The release file of {{ $labels.policy }} cannot be followed. The log says why.'` }}

        - alert: PlaycallSourceUnreadable
          expr: max by (namespace, job) (playcall_unreadable_sources{ {{- $pods -}} }) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A folder or bucket of policies cannot be listed, so no release or rollback will arrive.

        # Games that are all in one phase can look drifted for a moment, so a pod must report it in most scrapes.
        - alert: PlaycallInputDrifted
          expr: |
            max by (namespace, job, policy, version, input) (
              count_over_time(playcall_drifted_input_range{ {{- $pods -}} }[5m])
                / ignoring (input, seen_in, bound) group_left ()
              count_over_time(playcall_drifted_inputs{ {{- $pods -}} }[5m])
            ) > 0.5
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: {{ `'The input {{ $labels.input }} of {{ $labels.policy }}@{{ $labels.version }} has drifted.'` }}
            description: >-
              {{ `{{ $series := printf "playcall_drifted_input_range{namespace=%q, job=%q, policy=%q, version=%q, input=%q" $labels.namespace $labels.job $labels.policy $labels.version $labels.input -}}` }}
              {{- range $seen := list "play" "training" }}
              In {{ $seen }}, its range is
              {{ printf `{{ printf "min(last_over_time(%%s, seen_in='%s'}[5m]))" $series | query | first | value | printf "%%.4g" }}` $seen }} to
              {{ printf `{{ printf "max(last_over_time(%%s, seen_in='%s'}[5m]))" $series | query | first | value | printf "%%.4g" }}.` $seen }}
              {{- end }}

        # Returns can be negative, so their sum is a gauge, and a restart would look like a great loss.
        # The count of episodes tells which pods restarted, and those are left out.
        - record: playcall:episode_return:mean30m
          expr: |
            sum by (namespace, job, policy) (
              delta(playcall_episode_returns{ {{- $pods -}} }[30m])
              and resets(playcall_episodes_total{ {{- $pods -}} }[30m]) == 0
            ) / (
              sum by (namespace, job, policy) (
                delta(playcall_episodes_total{ {{- $pods -}} }[30m])
                and resets(playcall_episodes_total{ {{- $pods -}} }[30m]) == 0
              ) >= {{ .Values.alerts.minEpisodes }}
            )

        - alert: PlaycallReturnFalling
          {{- $now := printf "playcall:episode_return:mean30m{%s}" $pods }}
          {{- $before := printf "avg_over_time(%s[1d] offset 30m)" $now }}
          expr: |
            {{ $now }}
              < {{ $before }}
              - {{ .Values.alerts.returnDrop }} * abs({{ $before }})
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: {{ `'The mean return of {{ $labels.policy }} has fallen to {{ $value | printf "%.1f" }}.'` }}

        - record: playcall:version_episode_return:mean30m
          expr: |
            sum by (namespace, job, policy, version) (
              delta(playcall_episode_returns{ {{- $pods -}} }[30m])
              and resets(playcall_episodes_total{ {{- $pods -}} }[30m]) == 0
            ) / (
              sum by (namespace, job, policy, version) (
                delta(playcall_episodes_total{ {{- $pods -}} }[30m])
                and resets(playcall_episodes_total{ {{- $pods -}} }[30m]) == 0
              ) >= {{ .Values.alerts.minEpisodes }}
            )

        # A candidate's few episodes hardly move the mean over all versions.
        - alert: PlaycallCanaryWorse
          {{- $role := "playcall:version_episode_return:mean30m{%s} and on (policy, version) playcall_version_role{%s, role=%q}" }}
          {{- $stable := printf "min by (policy) (%s)" (printf $role $pods $pods "stable") }}
          expr: |
            ({{ printf $role $pods $pods "candidate" }})
              < on (policy) group_left () (
                {{ $stable }}
                - {{ .Values.alerts.returnDrop }} * abs({{ $stable }})
              )
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: {{ `'The candidate {{ $labels.policy }}@{{ $labels.version }} earns {{ $value | printf "%.1f" }}, well below the stable version.'` }}
{{- end }}

# For `promtool test rules`, against the chart's default thresholds.
rule_files: [rules.yaml]
tests:
  - name: only the loss of every server is an outage
    interval: 1m
    input_series:
      - {series: 'up{namespace="games", job="playcall", instance="a"}', values: 1x4 0x20}
      - {series: 'up{namespace="games", job="playcall", instance="b"}', values: 1x9 0x15}
      - {series: 'up{namespace="other", job="playcall", instance="c"}', values: 1x25}
    alert_rule_test:
      - {alertname: PlaycallDown, eval_time: 9m}
      - alertname: PlaycallDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: games, job: playcall}
            exp_annotations: {summary: No Playcall server can be scraped.}

  - name: errors add up over servers, and a burst is let pass
    interval: 1m
    input_series:
      - {series: 'playcall_errors_total{namespace="games", job="playcall", instance="a", code="INTERNAL"}', values: 0+45x20}
      - {series: 'playcall_errors_total{namespace="games", job="playcall", instance="b", code="INTERNAL"}', values: 0+45x20}
      - {series: 'playcall_errors_total{namespace="games", job="playcall", instance="a", code="ABORTED"}', values: 0+45x20}
      - {series: 'playcall_errors_total{namespace="games", job="playcall", instance="a", code="UNAVAILABLE"}', values: 0x17 9000x3}
    alert_rule_test:
      - alertname: PlaycallErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, code: INTERNAL}
            exp_annotations: {summary: 1.5 calls a second fail with INTERNAL.}

  - name: a policy is slow when more than one call in a hundred misses a frame
    interval: 1m
    input_series:
      - {series: 'playcall_latency_seconds_bucket{namespace="games", job="playcall", policy="slow", le="0.016"}', values: 0+980x20}
      - {series: 'playcall_latency_seconds_bucket{namespace="games", job="playcall", policy="slow", le="0.033"}', values: 0+1000x20}
      - {series: 'playcall_latency_seconds_bucket{namespace="games", job="playcall", policy="slow", le="+Inf"}', values: 0+1000x20}
      - {series: 'playcall_latency_seconds_bucket{namespace="games", job="playcall", policy="fast", le="0.016"}', values: 0+995x20}
      - {series: 'playcall_latency_seconds_bucket{namespace="games", job="playcall", policy="fast", le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - alertname: PlaycallSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: slow}
            exp_annotations: {summary: One call in a hundred to slow takes over 24.5ms.}

  - name: capacity counts all the policies of one server
    interval: 1m
    input_series:
      - {series: 'playcall_max_games{namespace="games", job="playcall", instance="a"}', values: 100x10}
      - {series: 'playcall_open_games{namespace="games", job="playcall", instance="a", policy="pong"}', values: 50x10}
      - {series: 'playcall_open_games{namespace="games", job="playcall", instance="a", policy="maze"}', values: 40x10}
      - {series: 'playcall_max_games{namespace="games", job="playcall", instance="b"}', values: 100x10}
      - {series: 'playcall_open_games{namespace="games", job="playcall", instance="b", policy="pong"}', values: 70x10}
    alert_rule_test:
      - alertname: PlaycallNearCapacity
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, instance: a}
            exp_annotations: {summary: a holds 90% of the games that it may.}

  - name: a failed load is told of for half an hour, even one from before the first scrape
    interval: 1m
    input_series:
      - {series: 'playcall_load_failures_total{namespace="games", job="playcall", policy="early"}', values: 1x90}
      - {series: 'playcall_load_failures_total{namespace="games", job="playcall", policy="late"}', values: 0x39 1x50}
      - {series: 'playcall_load_failures_total{namespace="games", job="playcall", policy="sound"}', values: 0x90}
    alert_rule_test:
      - alertname: PlaycallLoadFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: early}
            exp_annotations: {summary: A version of early did not load. The log says why.}
      - alertname: PlaycallLoadFailed
        eval_time: 41m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: late}
            exp_annotations: {summary: A version of late did not load. The log says why.}
      - {alertname: PlaycallLoadFailed, eval_time: 75m}

  - name: a return falls from 100 to 50 with a new version, or from -100 to -150
    interval: 1m
    input_series:
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="pong", version="1"}', values: 0+10x180 1800x59}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="pong", version="1"}', values: 0+1000x180 180000x59}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="pong", version="2"}', values: _x180 0+10x60}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="pong", version="2"}', values: _x180 0+500x60}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="maze", version="1"}', values: 0+10x240}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="maze", version="1"}', values: 0-1000x180 -181500-1500x59}
    alert_rule_test:
      - {alertname: PlaycallReturnFalling, eval_time: 180m}
      - alertname: PlaycallReturnFalling
        eval_time: 230m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: pong}
            exp_annotations: {summary: The mean return of pong has fallen to 50.0.}
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: maze}
            exp_annotations: {summary: The mean return of maze has fallen to -150.0.}

  - name: a steady negative return, a handful of bad episodes and a restart are no fall
    interval: 1m
    input_series:
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="negative"}', values: 0+10x240}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="negative"}', values: 0-1000x240}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="quiet"}', values: 0+10x150 1501+1x89}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="quiet"}', values: 0+1000x180 180000x59}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="restarted", instance="a"}', values: 0+100x240}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="restarted", instance="a"}', values: 0+10000x240}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="restarted", instance="b"}', values: 0+10x204 0+10x35}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="restarted", instance="b"}', values: 0+2000x204 0+1000x35}
    alert_rule_test:
      - {alertname: PlaycallReturnFalling, eval_time: 230m}
    promql_expr_test:
      - expr: round(playcall:episode_return:mean30m)
        eval_time: 230m
        exp_samples:
          - {labels: '{namespace="games", job="playcall", policy="negative"}', value: -100}
          - {labels: '{namespace="games", job="playcall", policy="restarted"}', value: 100}

  - name: a bad canary is seen though the mean over all versions hardly moves, until it is rolled back
    interval: 1m
    input_series:
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="pong", version="1"}', values: 0+95x90}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="pong", version="1"}', values: 0+9500x90}
      - {series: 'playcall_version_role{namespace="games", job="playcall", policy="pong", version="1", role="stable"}', values: 1x90}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="pong", version="2"}', values: 0+5x90}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="pong", version="2"}', values: 0+250x90}
      - {series: 'playcall_version_role{namespace="games", job="playcall", policy="pong", version="2", role="candidate"}', values: 1x70}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="maze", version="1"}', values: 0+95x90}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="maze", version="1"}', values: 0-9500x90}
      - {series: 'playcall_version_role{namespace="games", job="playcall", policy="maze", version="1", role="stable"}', values: 1x90}
      - {series: 'playcall_episodes_total{namespace="games", job="playcall", policy="maze", version="2"}', values: 0+5x90}
      - {series: 'playcall_episode_returns{namespace="games", job="playcall", policy="maze", version="2"}', values: 0-550x90}
      - {series: 'playcall_version_role{namespace="games", job="playcall", policy="maze", version="2", role="candidate"}', values: 1x90}
    alert_rule_test:
      - {alertname: PlaycallReturnFalling, eval_time: 65m}
      - alertname: PlaycallCanaryWorse
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: pong, version: "2"}
            exp_annotations: {summary: "The candidate pong@2 earns 50.0, well below the stable version."}
      - {alertname: PlaycallCanaryWorse, eval_time: 80m}

  - name: a release file or a bucket that stays unreadable is told of, and a moment's fault is not
    interval: 1m
    input_series:
      - {series: 'playcall_release_ignored{namespace="games", job="playcall", policy="pong"}', values: 0 1 0x4 1x10}
      - {series: 'playcall_unreadable_sources{namespace="games", job="playcall"}', values: 0 1 0x4 1x10}
    alert_rule_test:
      - {alertname: PlaycallReleaseIgnored, eval_time: 4m}
      - {alertname: PlaycallSourceUnreadable, eval_time: 8m}
      - alertname: PlaycallReleaseIgnored
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: pong}
            exp_annotations: {summary: The release file of pong cannot be followed. The log says why.}
      - alertname: PlaycallSourceUnreadable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall}
            exp_annotations: {summary: "A folder or bucket of policies cannot be listed, so no release or rollback will arrive."}

  - name: an input that stays drifted is named with both ranges, and one that drifts for moments is not
    interval: 1m
    input_series:
      - {series: 'playcall_drifted_inputs{namespace="games", job="playcall", policy="npc", version="3"}', values: 1x20}
      - {series: 'playcall_drifted_input_range{namespace="games", job="playcall", policy="npc", version="3", input="rays[4]", seen_in="play", bound="low"}', values: 0x20}
      - {series: 'playcall_drifted_input_range{namespace="games", job="playcall", policy="npc", version="3", input="rays[4]", seen_in="play", bound="high"}', values: 250x20}
      - {series: 'playcall_drifted_input_range{namespace="games", job="playcall", policy="npc", version="3", input="rays[4]", seen_in="training", bound="low"}', values: 0.5x20}
      - {series: 'playcall_drifted_input_range{namespace="games", job="playcall", policy="npc", version="3", input="rays[4]", seen_in="training", bound="high"}', values: 2.5x20}
      - {series: 'playcall_drifted_input_range{namespace="games", job="playcall", policy="npc", version="3", input="self[0]", seen_in="play", bound="high"}', values: 9 _x3 9 _x3 9 _x3 9 _x3 9}
    alert_rule_test:
      - {alertname: PlaycallInputDrifted, eval_time: 8m}
      - alertname: PlaycallInputDrifted
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: games, job: playcall, policy: npc, version: "3", input: "rays[4]"}
            exp_annotations:
              summary: The input rays[4] of npc@3 has drifted.
              description: In play, its range is 0 to 250. In training, its range is 0.5 to 2.5.

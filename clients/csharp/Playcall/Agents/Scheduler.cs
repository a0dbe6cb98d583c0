#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using Playcall.Transport;
    using Playcall.Wire;

    /// <summary>
    /// Decides each agent's next call from its state alone, so that failover needs no path of its own: an agent with no
    /// host is opened, and one whose host is behind its log is replayed. It runs at each poll, reply and tick.
    /// </summary>
    internal sealed class Scheduler
    {
        private const double RoomRetrySeconds = 0.5;

        private readonly ReplicaPool _pool;
        private readonly Outbox _outbox;

        // The agent that has gone longest without a call comes first, so that a full connection starves none.
        private readonly LinkedList<Agent> _agents = new();
        private Policy? _policy;
        private double _roomRetryTime;
        private bool _stopping;

        public Scheduler(ReplicaPool pool, string policyReference, IAgentListener listener)
        {
            (_pool, PolicyReference, Listener) = (pool, policyReference, listener);
            PolicyName = policyReference.Split('@')[0];
            _outbox = new Outbox(this);
            Balancer = new Balancer(pool);
            pool.Progressed += Run;
            pool.Ticked += Tick;
        }

        /// <summary>"npc" or "npc@3".</summary>
        public string PolicyReference { get; }

        public string PolicyName { get; }

        /// <summary>
        /// Known once an agent has been opened. All versions have its observations, though maybe reordered.
        /// </summary>
        public Policy Policy => _policy!;

        public IAgentListener Listener { get; }

        public Balancer Balancer { get; }

        public ResponsePool Responses { get; } = new();

        public Parameters Parameters { get; } = new();

        /// <summary>Whether any step or close was unanswered after the last run.</summary>
        public bool Outstanding { get; private set; }

        public void LearnPolicy(ReadOnlySpan<byte> message) => _policy ??= Policy.Read(message);

        public void Add(Agent agent) => _agents.AddLast(agent.Node);

        /// <summary>Stops following the pool once the last agent has been closed.</summary>
        public void StopWhenEmpty() => _stopping = true;

        public void MoveToBack(Agent agent)
        {
            _agents.Remove(agent.Node);
            _agents.AddLast(agent.Node);
        }

        public void Remove(Agent agent)
        {
            agent.Place(null, null);
            _agents.Remove(agent.Node);
            Listener.Removed(agent);
        }

        /// <summary>
        /// Reports a finish that cannot be sent, and closes the agent with no episode end. An end without its final
        /// observation would record a time limit as a death.
        /// </summary>
        public void Abandon(Agent agent, PlaycallException error)
        {
            (agent.Ending, agent.FinalObservation.Length) = (Ending.Abandoned, 0);
            agent.Statistics.Entries.Clear();
            Listener.Failed(agent, error);
        }

        /// <summary>Sends what the game has queued since the last poll.</summary>
        public void SendQueued()
        {
            foreach (var agent in _agents)
            {
                agent.Polled = agent.HasObservation || agent.Ending != Ending.None;
            }
            Run();
        }

        public void Run()
        {
            Outstanding = false;
            for (var node = _agents.First; node != null;)
            {
                // The agent may be removed.
                var (agent, next) = (node.Value, node.Next);
                if (!agent.InFlight)
                {
                    Schedule(agent);
                }
                Outstanding |= node.List != null && agent.Outstanding;
                node = next;
            }
            _outbox.Flush();
        }

        private void Tick()
        {
            if (_stopping && _agents.Count == 0)
            {
                _pool.Progressed -= Run;
                _pool.Ticked -= Tick;
            }
            Balancer.Tick(_agents);
            if (_pool.Now >= _roomRetryTime)
            {
                _roomRetryTime = _pool.Now + RoomRetrySeconds;
                foreach (var agent in _agents)
                {
                    if (agent is { Host: null, Target: null })
                    {
                        agent.RefusedBy.Clear();
                    }
                }
            }
        }

        private void Schedule(Agent agent)
        {
            // A draining host is not worth a replay, and is left as soon as it has given a snapshot.
            var leaveHost = agent.Host is { Usable: false } host
                && (host.Ended || agent.StepsOnHost < agent.Log.Count
                    || (agent.Log.Count == 0 && !agent.Log.HasPending && !agent.CloseDue));
            agent.Place(leaveHost ? null : agent.Host, agent.Target is { Usable: true } ? agent.Target : null);
            if (agent.SnapshotDue && agent.Log.Count == 0)
            {
                var game = new GameSnapshot();
                game.CopyFrom(agent.Log.Snapshot);
                agent.SnapshotRequest!.SetResult(new Snapshot(PolicyName, agent.Sample, game));
                agent.SnapshotRequest = null;
            }
            if (!IsAwaited(agent))
            {
                agent.Deadline = double.PositiveInfinity;
            }
            if (agent.Host == null)
            {
                ScheduleOpen(agent);
            }
            else if (agent.StepsOnHost < agent.Log.Count)
            {
                Send<ReplayBatch>(agent, agent.Host);
            }
            else
            {
                agent.ForgetRefusals();
                ScheduleOnHost(agent, agent.Host);
            }
        }

        private void ScheduleOnHost(Agent agent, Connection host)
        {
            var moving = !agent.CloseDue && (agent.Target != null || host.Draining);
            if (agent.Log.HasPending)
            {
                Send<StepBatch>(agent, host);
            }
            else if (agent.Log.Count > 0 && (moving || agent.SnapshotDue))
            {
                Send<SnapshotBatch>(agent, host);
            }
            else if (agent.CloseDue)
            {
                EncodeFinalObservation(agent);
                Send<CloseBatch>(agent, host);
            }
            else if (agent.Target != null)
            {
                Send<OpenBatch>(agent, agent.Target);
            }
            else if (agent.StepDue && _outbox.BatchFor<StepBatch>(agent, host) is { } batch)
            {
                if (agent.StartStep(Policy) is { } fault)
                {
                    Listener.Failed(agent, PlaycallException.BadInput($"the {fault}"));
                }
                else
                {
                    batch.Add(agent);
                }
            }
        }

        private void ScheduleOpen(Agent agent)
        {
            // Only the end of an episode that has begun is worth rebuilding a session for.
            var endsEpisode = agent.WasOpened && agent.Ending == Ending.Finished;
            if (agent.CloseDue && !endsEpisode && agent.SnapshotRequest == null)
            {
                Remove(agent);
            }
            else if (IsAwaited(agent) || agent.KeepOpen)
            {
                agent.Place(null, agent.Target ?? _pool.LeastLoaded(agent.RefusedBy));
                if (agent.Target != null)
                {
                    Send<OpenBatch>(agent, agent.Target);
                }
                else if (ReasonToGiveUp(agent) is { } error)
                {
                    GiveUp(agent, error);
                }
            }
        }

        /// <summary>For an agent that no replica will take now. Null means that it waits.</summary>
        private PlaycallException? ReasonToGiveUp(Agent agent)
        {
            if (IsAwaited(agent))
            {
                agent.Deadline = Math.Min(agent.Deadline, _pool.Now + _pool.Options.FailoverTimeout.TotalSeconds);
            }
            var expired = _pool.Now > agent.Deadline;
            if (agent.Refusal is { } refusal && _pool.AnyUsable)
            {
                // An agent in mid-episode waits for room. A new one is better told at once.
                return expired || !(agent.WasOpened && refusal.Reason == Reason.OverLimit) ? refusal : null;
            }
            return expired || (IsAwaited(agent) && (_pool.AllDeny || _pool.Closed)) ? _pool.Unreachable() : null;
        }

        /// <summary>
        /// Fails what the game is waiting for. The agent stays as it was, and its next step tries again.
        /// </summary>
        private void GiveUp(Agent agent, PlaycallException error)
        {
            (agent.KeepOpen, agent.Deadline) = (false, double.PositiveInfinity);
            agent.ForgetRefusals();
            Listener.SnapshotFailed(agent, error);
            // Finishing is the way on for an agent whose version is gone, so the finish itself is no error.
            var onlyFinishing = agent.Ending != Ending.None && !agent.Log.HasPending;
            if (agent.Outstanding && !(onlyFinishing && error.Reason == Reason.VersionGone))
            {
                Listener.Failed(agent, error);
            }
            if (agent.Log.HasPending)
            {
                agent.DropPendingStep();
            }
            if (agent.CloseDue)
            {
                Remove(agent);
            }
            else if (agent.StepDue)
            {
                agent.DropWaitingStep();
            }
        }

        private void EncodeFinalObservation(Agent agent)
        {
            var final = agent.FinalObservation;
            if (agent.HasObservation
                && agent.Observation.EncodeObservation(Policy, final.Extend(Policy.ObservationBytes)) is { } fault)
            {
                Abandon(agent, PlaycallException.BadInput($"the final {fault}"));
            }
            agent.HasObservation = false;
        }

        private static bool IsAwaited(Agent agent) => agent.Outstanding || agent.SnapshotRequest != null;

        private void Send<T>(Agent agent, Connection connection)
            where T : Batch, new() => _outbox.BatchFor<T>(agent, connection)?.Add(agent);
    }
}

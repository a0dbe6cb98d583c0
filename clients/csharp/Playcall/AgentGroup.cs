#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using System.Diagnostics;
    using System.Linq;
    using System.Threading;
    using System.Threading.Tasks;
    using Playcall.Agents;
    using Playcall.Wire;

    /// <summary>
    /// Runs one policy for a changing set of agents, each under a key of your choice. Not thread-safe. Each frame:
    /// <code>
    /// group.Submit(key, observation, reward);  // queue a step; a new key starts an episode
    /// group.Finish(key, reward);               // queue the end of an episode
    /// var decisions = group.Poll(timeout);     // send the queue, and collect the replies
    /// var failures = group.Errors;             // the steps that failed, by key
    /// </code>
    /// </summary>
    public sealed class AgentGroup<TKey> : IDisposable, IAgentListener
        where TKey : notnull
    {
        private readonly object _gate;
        private readonly List<IDisposable> _openGroups;
        private readonly IBackend _backend;
        private readonly string _policyName;
        private readonly bool? _sample;
        private readonly ulong _firstSeed;
        private readonly Dictionary<TKey, KeyedAgent> _agents = new();
        private readonly Stack<KeyedAgent> _spareAgents = new();
        private readonly List<string[]> _outputLists = new() { Array.Empty<string>() };
        private readonly Observation _oneArray = new();
        private readonly ByteBuffer _scratch = new();
        private readonly Dictionary<TKey, Decision> _decisions = new();
        private readonly GroupErrors<TKey> _errors = new();

        // A key may be an engine's object, whose methods only the game's thread can call. So what arrives in the
        // background is listed here, and a poll files it by key.
        private readonly List<KeyedAgent> _decided = new();
        private long _spawned;
        private bool _disposed;

        internal AgentGroup(ISource source, List<IDisposable> openGroups, string policy, bool? sample, ulong seed)
        {
            (_gate, _openGroups, _sample, _firstSeed) = (source.Gate, openGroups, sample, seed);
            (_policyName, _backend) = (policy.Split('@')[0], source.Start(policy, this));
        }

        /// <summary>The errors of the last poll. An agent that has one lives on as it was.</summary>
        public Dictionary<TKey, PlaycallException> Errors => _errors.OfLastPoll;

        /// <summary>How many observations were replaced by a newer one before they could be sent.</summary>
        public long Skipped { get; private set; }

        /// <summary>
        /// The settings that a trainer's curriculum asks of the game now. A served or local policy has none.
        /// If no step has been answered yet, the first read asks a server, and waits for up to the hang timeout.
        /// </summary>
        public IReadOnlyDictionary<string, double> Parameters => _backend.ReadParameters();

        /// <summary>Queues an agent's next step, for the next poll to send. A new key spawns an agent.</summary>
        /// <param name="key">Names the agent.</param>
        /// <param name="observation">It is copied, so the game is free to overwrite it.</param>
        /// <param name="reward">What the agent has earned since its last step.</param>
        /// <param name="outputs">Extra outputs to return, such as "value".</param>
        /// <param name="snapshot">A saved game for the new agent to resume.</param>
        /// <param name="action">What a person or a script chose, which is then the step's decision.</param>
        public void Submit(
            TKey key,
            Observation observation,
            double reward = 0,
            IReadOnlyList<string>? outputs = null,
            Snapshot? snapshot = null,
            Demonstration? action = null)
        {
            _ = observation ?? throw new ArgumentNullException(nameof(observation));
            lock (_gate)
            {
                CheckOpen();
                var names = Intern(outputs ?? Array.Empty<string>());
                if (!_agents.TryGetValue(key, out var agent))
                {
                    agent = Spawn(key, snapshot);
                }
                else if (snapshot != null)
                {
                    throw BadInput(key, "only a new agent can resume a snapshot; finish this one first");
                }
                if (AddReward(agent, reward))
                {
                    Skipped += agent.HasObservation ? 1 : 0;
                    agent.Observation.CopyFrom(observation.Members);
                    action?.CopyTo(agent.Action);
                    (agent.HasObservation, agent.HasAction, agent.Outputs) = (true, action.HasValue, names);
                }
            }
        }

        /// <inheritdoc cref="Submit(TKey, Observation, double, IReadOnlyList{string}, Snapshot, Demonstration?)"/>
        public void Submit(
            TKey key,
            ReadOnlySpan<float> observation,
            double reward = 0,
            IReadOnlyList<string>? outputs = null,
            Snapshot? snapshot = null,
            Demonstration? action = null) =>
            Submit(key, _oneArray.Set("", observation), reward, outputs, snapshot, action);

        /// <summary>Queues the end of an agent's episode, and frees its key. An unknown key is ignored.</summary>
        /// <param name="key">Names the agent.</param>
        /// <param name="reward">What the agent has earned since its last step.</param>
        /// <param name="finalObservation">What it saw last, if a time limit cut the episode short.</param>
        /// <param name="stats">Numbers about the episode, such as whether it was won, for a trainer to log.</param>
        public void Finish(
            TKey key,
            double reward = 0,
            Observation? finalObservation = null,
            IReadOnlyDictionary<string, double>? stats = null)
        {
            lock (_gate)
            {
                CheckOpen();
                if (!_agents.Remove(key, out var agent))
                {
                    return;
                }
                agent.Decision = null;
                CheckWaitingStep(agent);
                End(agent, Ending.Finished);
                AddReward(agent, reward);
                if (stats != null && agent.Statistics.CopyFrom(stats) is { } fault)
                {
                    Report(agent, PlaycallException.BadInput(fault));
                }
                if (finalObservation != null)
                {
                    agent.Observation.CopyFrom(finalObservation.Members);
                    agent.HasObservation = true;
                }
            }
        }

        /// <inheritdoc cref="Finish(TKey, double, Observation, IReadOnlyDictionary{string, double})"/>
        public void Finish(
            TKey key,
            double reward,
            ReadOnlySpan<float> finalObservation,
            IReadOnlyDictionary<string, double>? stats = null) =>
            Finish(key, reward, _oneArray.Set("", finalObservation), stats);

        /// <summary>
        /// Sends what has been queued, and waits until nothing is outstanding or the timeout has passed. What is left
        /// goes on in the background, and a later poll returns it. A local policy takes all of its steps here instead.
        /// </summary>
        /// <returns>
        /// The decisions that have arrived since the last poll. The next one reuses the dictionary. It is not behind an
        /// interface, through which every loop over it would allocate.
        /// </returns>
        public Dictionary<TKey, Decision> Poll(TimeSpan timeout = default)
        {
            var start = Stopwatch.GetTimestamp();
            if (timeout < TimeSpan.Zero && timeout != Timeout.InfiniteTimeSpan)
            {
                throw new ArgumentOutOfRangeException(nameof(timeout), timeout, "a timeout cannot be negative");
            }
            lock (_gate)
            {
                CheckOpen();
                _backend.Poll(start, timeout < TimeSpan.Zero ? TimeSpan.MaxValue : timeout);
                Collect();
                return _decisions;
            }
        }

        /// <summary>
        /// Saves an agent as it is after the steps that polls have sent. It completes without further polls.
        /// </summary>
        public Task<Snapshot> SnapshotAsync(TKey key)
        {
            lock (_gate)
            {
                CheckOpen();
                if (!_agents.TryGetValue(key, out var agent))
                {
                    throw BadInput(key, "the group has no such agent");
                }
                agent.SnapshotRequest ??= new(TaskCreationOptions.RunContinuationsAsynchronously);
                (agent.SnapshotAfterStep, agent.SnapshotLabel) = (agent.StepDue, Label(key));
                var task = agent.SnapshotRequest.Task;
                _backend.Save(agent);
                return task;
            }
        }

        /// <summary>
        /// Sends the queued finishes, and closes the other agents with no episode end. While a replica answers,
        /// it waits for that, up to the hang timeout.
        /// </summary>
        public void Dispose()
        {
            var start = Stopwatch.GetTimestamp();
            lock (_gate)
            {
                if (_disposed)
                {
                    return;
                }
                _disposed = true;
                _openGroups.Remove(this);
                foreach (var agent in _agents.Values)
                {
                    End(agent, Ending.Abandoned);
                }
                _errors.Close(outstanding: !_backend.Close(start));
            }
        }

        void IAgentListener.Decided(Agent agent, Decision decision)
        {
            ((KeyedAgent)agent).Decision = decision;
            _decided.Add((KeyedAgent)agent);
        }

        void IAgentListener.Failed(Agent agent, PlaycallException error) => Report((KeyedAgent)agent, error);

        void IAgentListener.SnapshotFailed(Agent agent, PlaycallException error)
        {
            agent.SnapshotRequest?.SetException(error.Copy(((KeyedAgent)agent).SnapshotLabel));
            agent.SnapshotRequest = null;
        }

        void IAgentListener.Removed(Agent agent)
        {
            var keyed = (KeyedAgent)agent;
            _errors.Removed(keyed.Key, keyed.Number);
            // A key may be a whole game object, which a spare agent must not keep alive.
            keyed.Key = default!;
            _spareAgents.Push(keyed);
        }

        private static string Label(TKey key) => GroupErrors<TKey>.Label(key);

        private static PlaycallException BadInput(TKey key, string cause) => new(Reason.BadInput, Label(key) + cause);

        private static void End(Agent agent, Ending ending)
        {
            agent.DropWaitingStep();
            agent.Ending = ending;
        }

        /// <summary>A finish drops the waiting step, but a mistake in it should still be heard of.</summary>
        private void CheckWaitingStep(KeyedAgent agent)
        {
            if (agent.HasObservation && _backend.Policy is { } policy)
            {
                var rows = _scratch.Reserve(policy.ObservationBytes + policy.ActionBytes).Span;
                if (agent.EncodeStep(policy, rows, rows[policy.ObservationBytes..]) is { } fault)
                {
                    Report(agent, PlaycallException.BadInput($"the {fault}"));
                }
            }
        }

        private void Collect()
        {
            _decisions.Clear();
            foreach (var agent in _decided)
            {
                if (agent.Decision is { } decision)
                {
                    (_decisions[agent.Key], agent.Decision) = (decision, null);
                }
            }
            _decided.Clear();
            _errors.EndPoll();
            _backend.Responses.EndPoll();
        }

        private void Report(KeyedAgent agent, PlaycallException error) =>
            _errors.Failed(agent.Key, agent.Number, error);

        private KeyedAgent Spawn(TKey key, Snapshot? snapshot)
        {
            if (snapshot != null && Mismatch(snapshot) is { } mismatch)
            {
                throw BadInput(key, mismatch);
            }
            var agent = _spareAgents.TryPop(out var spare) ? spare : new KeyedAgent();
            agent.Reset();
            if (_backend.RecordsKeys)
            {
                KeyText.Write(key, agent.RecordedKey);
            }
            (agent.Key, agent.Number, agent.Sample) = (key, _spawned++, _sample ?? snapshot?.Sample);
            agent.Log.Snapshot.Reset(unchecked(_firstSeed + (ulong)agent.Number));
            if (snapshot != null)
            {
                agent.Log.Snapshot.CopyFrom(snapshot.Games[0]);
            }
            _agents.Add(key, agent);
            _errors.Spawned(key, agent.Number);
            _backend.Add(agent);
            return agent;
        }

        private string? Mismatch(Snapshot snapshot) =>
            snapshot.Games.Length != 1 ? $"the snapshot holds {snapshot.Games.Length} games, but an agent is one"
            : snapshot.Policy != _policyName
                ? $"the snapshot is of policy \"{snapshot.Policy}\", but the group plays \"{_policyName}\""
            : null;

        private bool AddReward(KeyedAgent agent, double reward)
        {
            var added = agent.AddReward(reward);
            if (!added)
            {
                var cause = FormattableString.Invariant($"the reward is {reward}; it must be a finite float");
                Report(agent, PlaycallException.BadInput(cause));
            }
            return added;
        }

        /// <summary>Equal lists become one array, so that steps can be matched by reference.</summary>
        private string[] Intern(IReadOnlyList<string> outputs)
        {
            foreach (var known in _outputLists)
            {
                var same = known.Length == outputs.Count;
                for (var i = 0; same && i < known.Length; i++)
                {
                    same = known[i] == outputs[i];
                }
                if (same)
                {
                    return known;
                }
            }
            var names = outputs.Select(name => name ?? throw new ArgumentNullException(nameof(outputs))).ToArray();
            _outputLists.Add(names);
            return names;
        }

        private void CheckOpen()
        {
            if (_disposed)
            {
                throw new ObjectDisposedException(nameof(AgentGroup<TKey>));
            }
        }

        private sealed class KeyedAgent : Agent
        {
            public TKey Key { get; set; } = default!;

            /// <summary>How many agents the group had spawned before it.</summary>
            public long Number { get; set; }

            /// <summary>The latest one that no poll has returned.</summary>
            public Decision? Decision { get; set; }

            public string SnapshotLabel { get; set; } = "";
        }
    }
}

#nullable enable

namespace Playcall.Local
{
    using System;
    using System.Collections.Generic;
    using Playcall.Agents;
    using Playcall.Wire;

    /// <summary>
    /// A group inside the game. A poll takes every queued step, by the rules of a server, whatever its timeout.
    /// An open agent is wholly described by its log's snapshot.
    /// </summary>
    internal sealed class LocalBackend : IBackend
    {
        private static readonly Dictionary<string, double> NoParameters = new();

        private readonly Model _model;
        private readonly IAgentListener _listener;
        private readonly LinkedList<Agent> _agents = new();

        public LocalBackend(Model model, IAgentListener listener)
        {
            (_model, _listener) = (model, listener);
        }

        public Policy Policy => _model.Policy;

        public ResponsePool Responses { get; } = new();

        public bool RecordsKeys => false;

        public IReadOnlyDictionary<string, double> ReadParameters() => NoParameters;

        public void Add(Agent agent) => _agents.AddLast(agent.Node);

        public void Poll(long startTimestamp, TimeSpan timeout)
        {
            for (var node = _agents.First; node != null;)
            {
                var agent = node.Value;
                node = node.Next;
                if (agent.Ending != Ending.None)
                {
                    End(agent);
                }
                else if (agent.HasObservation)
                {
                    Step(agent);
                }
            }
        }

        public void Save(Agent agent)
        {
            var game = new GameSnapshot();
            game.CopyFrom(agent.Log.Snapshot);
            if (agent.WasOpened)
            {
                SavedState.Seal(game);
            }
            agent.SnapshotRequest!.SetResult(new Snapshot(Policy.Name, agent.Sample, game));
            agent.SnapshotRequest = null;
        }

        public bool Close(long startTimestamp)
        {
            Poll(startTimestamp, default);
            return true;
        }

        private void Step(Agent agent)
        {
            var error = Open(agent) ?? _model.Step(agent);
            agent.DropWaitingStep();
            if (error != null)
            {
                _listener.Failed(agent, error);
                return;
            }
            agent.ClearReward();
            var response = Responses.Rent();
            _model.Answer(agent.Outputs, response);
            _listener.Decided(agent, new Decision(response, 0));
        }

        private PlaycallException? Open(Agent agent)
        {
            if (agent.WasOpened)
            {
                return null;
            }
            const string NoNoise = "cannot sample, since it was exported without noise; leave `sample` unset";
            var error = agent.Sample == true && !Policy.CanSample
                ? PlaycallException.BadInput($"policy \"{Policy.Name}\" {NoNoise}")
                : SavedState.Unseal(agent.Log.Snapshot, Policy, _model.Digest);
            agent.WasOpened = error == null;
            return error;
        }

        /// <summary>Nothing reads a final observation here, but a mistake in one should still show.</summary>
        private void End(Agent agent)
        {
            if (agent.HasObservation && _model.CheckFinal(agent.Observation) is { } fault)
            {
                _listener.Failed(agent, PlaycallException.BadInput($"the final {fault}"));
            }
            _agents.Remove(agent.Node);
            _listener.Removed(agent);
        }
    }
}

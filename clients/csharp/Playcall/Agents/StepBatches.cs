#nullable enable

namespace Playcall.Agents
{
    using System;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>Sends one row of each agent's log. The subclasses say which.</summary>
    internal abstract class LogBatch : Batch
    {
        private const int RowOverheadBytes = 20;
        private const int DemonstrationOverheadBytes = 4;

        private readonly RowOf _observation;
        private readonly RowOf _action;

        protected LogBatch()
        {
            _observation = agent => agent.Log.Observation(Index(agent));
            _action = agent => agent.Log.Action(Index(agent));
        }

        public sealed override int Field => PlayRequestField.Step;

        public override void Write(ProtoWriter writer)
        {
            var (policy, anyDemonstration) = (Scheduler.Policy, false);
            foreach (var agent in Agents)
            {
                anyDemonstration |= !_action(agent).IsEmpty;
                writer.Bytes(StepRequestField.Handles, agent.Handle.Span);
                writer.Float(StepRequestField.Rewards, (float)agent.Log.Reward(Index(agent)));
                writer.Varint(StepRequestField.StepNumbers, agent.Log.StepNumber(Index(agent)));
            }
            WriteTensors(writer, StepRequestField.Observations, policy.Observations, Agents.Count, _observation);
            if (anyDemonstration)
            {
                var start = writer.Begin(StepRequestField.Demonstrations);
                var count = WriteRowNumbers(writer, DemonstrationsField.Rows, _action);
                WriteTensors(writer, DemonstrationsField.Actions, policy.Actions, count, _action);
                writer.End(start);
            }
        }

        protected abstract int Index(Agent agent);

        protected override int HeaderBytes(Agent first) =>
            TensorHeaderBytes(Scheduler.Policy.Observations) + TensorHeaderBytes(Scheduler.Policy.Actions);

        protected override int RowBytes(Agent agent) =>
            RowOverheadBytes + agent.Handle.Length + Scheduler.Policy.ObservationBytes
            + (IsDemonstration(agent) ? DemonstrationOverheadBytes + Scheduler.Policy.ActionBytes : 0);

        protected virtual bool IsDemonstration(Agent agent) => !_action(agent).IsEmpty;

        /// <summary>Starts each log again from the snapshot in the response, if there is one.</summary>
        protected void ReadSnapshots(ReadOnlySpan<byte> response)
        {
            var row = 0;
            for (var reader = new ProtoReader(response); reader.Next();)
            {
                if (reader.Field == StepResponseField.Snapshots)
                {
                    var agent = Agents[row++];
                    agent.Log.Snapshot.Read(reader.Bytes);
                    agent.Log.Clear();
                    agent.StepsOnHost = 0;
                }
            }
        }
    }

    /// <summary>Takes the pending steps.</summary>
    internal sealed class StepBatch : LogBatch
    {
        public override void Write(ProtoWriter writer)
        {
            base.Write(writer);
            foreach (var output in Outputs(Agents[0]))
            {
                writer.String(StepRequestField.Outputs, output);
            }
            writer.Bool(StepRequestField.WantSnapshots, Agents.Exists(agent => agent.Log.IsFull));
        }

        protected override int Index(Agent agent) => agent.Log.Count;

        protected override bool IsDemonstration(Agent agent) =>
            agent.Log.HasPending ? base.IsDemonstration(agent) : agent.HasAction;

        protected override bool Matches(Agent first, Agent other) => Outputs(first) == Outputs(other);

        protected override int HeaderBytes(Agent first)
        {
            var bytes = base.HeaderBytes(first);
            foreach (var output in Outputs(first))
            {
                bytes += TextBytes(output);
            }
            return bytes;
        }

        protected override void Read(ReadOnlySpan<byte> response)
        {
            var answers = Scheduler.Responses.Rent();
            answers.Read(response, Agents.Count);
            Scheduler.Parameters.Read(response, StepResponseField.Parameters);
            for (var row = 0; row < Agents.Count; row++)
            {
                var agent = Agents[row];
                agent.Log.Commit(answers.Versions[row], answers.DigestPrefix(row));
                (agent.StepsOnHost, agent.Deadline) = (agent.Log.Count, double.PositiveInfinity);
                if (agent.Ending == Ending.None)
                {
                    Scheduler.Listener.Decided(agent, new Decision(answers, row));
                }
            }
            ReadSnapshots(response);
        }

        protected override void Refuse(Agent agent, PlaycallException error)
        {
            agent.DropPendingStep();
            Scheduler.Listener.Failed(agent, error);
        }

        /// <summary>An agent is offered to a batch before its waiting step is started.</summary>
        private static string[] Outputs(Agent agent) => agent.Log.HasPending ? agent.PendingOutputs : agent.Outputs;
    }

    /// <summary>Takes answered steps again on a new host, which rebuilds the agents' state.</summary>
    internal sealed class ReplayBatch : LogBatch
    {
        private readonly StepResponse _answers = new();

        public override void Write(ProtoWriter writer)
        {
            base.Write(writer);
            writer.Bool(StepRequestField.Replay, true);
        }

        protected override int Index(Agent agent) => agent.StepsOnHost;

        protected override void Read(ReadOnlySpan<byte> response)
        {
            _answers.Read(response, Agents.Count);
            for (var row = 0; row < Agents.Count; row++)
            {
                var agent = Agents[row];
                agent.StepsOnHost++;
                // A server lets any file stand in at an episode's start, but this episode has already begun.
                if (!agent.Log.IsSameFile(_answers.Versions[row], _answers.DigestPrefix(row)))
                {
                    var cause = $"its episode needs \"{Scheduler.PolicyName}@{agent.Log.Snapshot.Version}\"";
                    Refuse(agent, new PlaycallException(Reason.VersionGone, $"{cause}, whose file is gone"));
                }
            }
        }

        protected override void Refuse(Agent agent, PlaycallException error)
        {
            agent.LeaveHost();
            agent.RecordRefusal(Connection!, error);
        }
    }

    /// <summary>Repeats the last steps, which advances nothing, to ask for snapshots.</summary>
    internal sealed class SnapshotBatch : LogBatch
    {
        public override void Write(ProtoWriter writer)
        {
            base.Write(writer);
            writer.Bool(StepRequestField.Replay, true);
            writer.Bool(StepRequestField.WantSnapshots, true);
        }

        protected override int Index(Agent agent) => agent.Log.Count - 1;

        protected override void Read(ReadOnlySpan<byte> response) => ReadSnapshots(response);

        /// <summary>Without a snapshot, the log still leads to the same state.</summary>
        protected override void Refuse(Agent agent, PlaycallException error)
        {
            agent.Place(Connection!.Draining ? null : Connection, null);
            Scheduler.Listener.SnapshotFailed(agent, error);
        }
    }
}

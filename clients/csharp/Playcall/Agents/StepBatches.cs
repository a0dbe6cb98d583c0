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

        public sealed override int Field => PlayRequestField.Step;

        public override void Write(ProtoWriter writer)
        {
            foreach (var agent in Agents)
            {
                writer.Bytes(StepRequestField.Handles, agent.Handle.Span);
                writer.Float(StepRequestField.Rewards, (float)agent.Log.Reward(Index(agent)));
                writer.Varint(StepRequestField.StepNumbers, agent.Log.StepNumber(Index(agent)));
            }
            WriteObservations(writer, StepRequestField.Observations, Agents.Count);
        }

        protected abstract int Index(Agent agent);

        protected override int HeaderBytes(Agent first) => TensorHeaderBytes();

        protected override int RowBytes(Agent agent) =>
            RowOverheadBytes + agent.Handle.Length + Scheduler.Policy.ObservationBytes;

        protected override ReadOnlySpan<byte> Observation(Agent agent) => agent.Log.Observation(Index(agent));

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
            // The key of a finished agent may be another's by now.
            if (agent.Ending == Ending.None)
            {
                Scheduler.Listener.Failed(agent, error);
            }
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

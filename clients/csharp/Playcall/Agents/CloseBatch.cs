#nullable enable

namespace Playcall.Agents
{
    using System;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>Closes games, with their last rewards and any final observations.</summary>
    internal sealed class CloseBatch : Batch
    {
        private const int RowOverheadBytes = 16;

        public override int Field => PlayRequestField.Close;

        public override void Write(ProtoWriter writer)
        {
            foreach (var agent in Agents)
            {
                writer.Bytes(CloseRequestField.Handles, agent.Handle.Span);
                writer.Float(CloseRequestField.Rewards, agent.Ending == Ending.Finished ? (float)agent.Reward : 0);
                writer.Bool(CloseRequestField.EpisodeEnds, agent.Ending == Ending.Finished);
            }
            if (Agents.Exists(agent => agent.FinalObservation.Length > 0))
            {
                WriteTruncations(writer);
            }
        }

        protected override int HeaderBytes(Agent first) => TensorHeaderBytes();

        protected override int RowBytes(Agent agent) =>
            RowOverheadBytes + agent.Handle.Length + agent.FinalObservation.Length;

        protected override ReadOnlySpan<byte> Observation(Agent agent) => agent.FinalObservation.Span;

        protected override void Read(ReadOnlySpan<byte> response)
        {
            foreach (var agent in Agents)
            {
                Scheduler.Remove(agent);
            }
        }

        protected override void Refuse(Agent agent, PlaycallException error)
        {
            if (agent.Ending == Ending.Finished)
            {
                Scheduler.Abandon(agent, error);
            }
            else
            {
                agent.LeaveHost();
                Scheduler.Remove(agent);
            }
        }

        private void WriteTruncations(ProtoWriter writer)
        {
            var (start, count) = (writer.Begin(CloseRequestField.Truncations), 0);
            for (var row = 0; row < Agents.Count; row++)
            {
                if (Agents[row].FinalObservation.Length > 0)
                {
                    writer.Varint(TruncationsField.Rows, (ulong)row);
                    count++;
                }
            }
            WriteObservations(writer, TruncationsField.FinalObservations, count);
            writer.End(start);
        }
    }
}

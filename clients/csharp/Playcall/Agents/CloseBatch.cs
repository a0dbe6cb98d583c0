#nullable enable

namespace Playcall.Agents
{
    using System;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>Closes games, with their last rewards and any final observations and statistics.</summary>
    internal sealed class CloseBatch : Batch
    {
        private const int RowOverheadBytes = 16;
        private const int StatisticOverheadBytes = 16;

        private static readonly RowOf FinalObservation = agent => agent.FinalObservation.Span;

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
            if (Agents.Exists(agent => agent.Statistics.Entries.Count > 0))
            {
                WriteStatistics(writer);
            }
        }

        protected override int HeaderBytes(Agent first) => TensorHeaderBytes(Scheduler.Policy.Observations);

        protected override int RowBytes(Agent agent)
        {
            var bytes = RowOverheadBytes + agent.Handle.Length + agent.FinalObservation.Length;
            foreach (var (name, _) in agent.Statistics.Entries)
            {
                bytes += StatisticOverheadBytes + TextBytes(name);
            }
            return bytes;
        }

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
            var start = writer.Begin(CloseRequestField.Truncations);
            var count = WriteRowNumbers(writer, TruncationsField.Rows, FinalObservation);
            var spaces = Scheduler.Policy.Observations;
            WriteTensors(writer, TruncationsField.FinalObservations, spaces, count, FinalObservation);
            writer.End(start);
        }

        private void WriteStatistics(ProtoWriter writer)
        {
            var start = writer.Begin(CloseRequestField.Statistics);
            for (var row = 0; row < Agents.Count; row++)
            {
                foreach (var (name, value) in Agents[row].Statistics.Entries)
                {
                    writer.Varint(StatisticsField.Rows, (ulong)row);
                    writer.String(StatisticsField.Names, name);
                    writer.Double(StatisticsField.Values, value);
                }
            }
            writer.End(start);
        }
    }
}

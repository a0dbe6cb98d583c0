#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>Opens games from their snapshots. That of a new agent holds only its seed.</summary>
    internal sealed class OpenBatch : Batch
    {
        private const int SnapshotOverheadBytes = 60;

        public override int Field => PlayRequestField.Open;

        public override void Write(ProtoWriter writer)
        {
            writer.String(OpenRequestField.Policy, Scheduler.PolicyReference);
            writer.Bool(OpenRequestField.Sample, Agents[0].Sample == true);
            writer.Bool(OpenRequestField.SampleAsScored, Agents[0].Sample == null);
            foreach (var agent in Agents)
            {
                agent.Log.Snapshot.Write(writer, OpenRequestField.Snapshots);
                writer.Bytes(OpenRequestField.Keys, agent.RecordedKey.Span);
            }
        }

        protected override bool Matches(Agent first, Agent other) => first.Sample == other.Sample;

        protected override int HeaderBytes(Agent first) => TextBytes(Scheduler.PolicyReference);

        protected override int RowBytes(Agent agent) =>
            SnapshotOverheadBytes + agent.Log.Snapshot.State.Length + agent.RecordedKey.Length;

        protected override void Read(ReadOnlySpan<byte> response)
        {
            Scheduler.LearnPolicy(ProtoReader.Find(response, OpenResponseField.Policy).Bytes);
            Connection!.MaxMessageBytes = (int)ProtoReader.Find(response, OpenResponseField.MaxMessageBytes).Varint;
            var row = 0;
            for (var reader = new ProtoReader(response); reader.Next();)
            {
                if (reader.Field == OpenResponseField.Handles)
                {
                    var agent = Agents[row++];
                    // An agent that moves keeps its old game until now, in case the new replica refuses it.
                    agent.LeaveHost();
                    agent.Place(Connection, null);
                    agent.Handle.Assign(reader.Bytes);
                    agent.Log.Reserve(Scheduler.Policy);
                    (agent.StepsOnHost, agent.WasOpened, agent.KeepOpen) = (0, true, true);
                }
            }
        }

        /// <summary>The server names only the first snapshot whose version it lacks.</summary>
        protected override List<Agent> AtFault(List<Agent> named, PlaycallException error)
        {
            if (error.Reason != Reason.VersionGone || named.Count != 1 || named[0].Log.Snapshot.State.Length == 0)
            {
                return named;
            }
            var version = named[0].Log.Snapshot.Version;
            return Agents.FindAll(each => each.Log.Snapshot.Version == version && each.Log.Snapshot.State.Length > 0);
        }

        protected override void Refuse(Agent agent, PlaycallException error)
        {
            agent.Place(agent.Host, null);
            if (agent.Host != null)
            {
                Scheduler.Balancer.Avoid(Connection!);
            }
            else if (error.Reason != Reason.Draining)
            {
                agent.RecordRefusal(Connection!, error);
            }
        }
    }
}

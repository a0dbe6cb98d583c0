#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using Playcall.Transport;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>One call that several agents share. The object is reused for later calls.</summary>
    internal abstract class Batch : ICall
    {
        // Generous bounds on what surrounds the arrays.
        private const int MessageOverheadBytes = 64;
        private const int TensorOverheadBytes = 32;
        private const int MaxVarintFieldBytes = 6;
        private const int MaxUtf8BytesPerChar = 3;

        private int _room;
        private int _limit;

        /// <summary>An agent's row of some tensors, or nothing if it has none in this call.</summary>
        protected delegate ReadOnlySpan<byte> RowOf(Agent agent);

        public abstract int Field { get; }

        /// <summary>Null while the batch is unused.</summary>
        public Connection? Connection { get; private set; }

        public List<Agent> Agents { get; } = new();

        protected Scheduler Scheduler { get; private set; } = null!;

        public void Start(Scheduler scheduler, Connection connection)
        {
            (Scheduler, Connection, _limit) = (scheduler, connection, int.MaxValue);
            _room = connection.MaxMessageBytes - MessageOverheadBytes;
        }

        /// <summary>The first agent always fits: a row that is too large alone is the server's to refuse.</summary>
        public bool Accepts(Agent agent) => Agents.Count == 0
            || (Matches(Agents[0], agent) && RowBytes(agent) <= _room
                && Agents.Count < Math.Min(_limit, agent.BatchLimit));

        public void Add(Agent agent)
        {
            _room -= RowBytes(agent) + (Agents.Count == 0 ? HeaderBytes(agent) : 0);
            _limit = Math.Min(_limit, agent.BatchLimit);
            agent.InFlight = true;
            Agents.Add(agent);
        }

        public abstract void Write(ProtoWriter writer);

        public void Answered(ReadOnlySpan<byte> response)
        {
            Read(response);
            Agents.ForEach(agent => agent.BatchLimit = int.MaxValue);
            Release();
        }

        /// <summary>
        /// A refused call changed nothing, so the agents that are not at fault are simply scheduled again.
        /// </summary>
        public void Refused(CallError error)
        {
            var named = new List<Agent>();
            foreach (var row in error.Rows)
            {
                named.Add(row < Agents.Count ? Agents[(int)row] : throw ProtoReader.Malformed());
            }
            var everyone = Agents.Count == 1 || error.Exception.Reason is Reason.UnknownPolicy or Reason.Draining;
            if (named.Count == 0 && !everyone)
            {
                Agents.ForEach(agent => agent.BatchLimit = (Agents.Count + 1) / 2);
            }
            foreach (var agent in everyone ? Agents : AtFault(named, error.Exception))
            {
                agent.BatchLimit = int.MaxValue;
                Refuse(agent, error.Exception);
            }
            Release();
        }

        public void Lost() => Release();

        public void Release()
        {
            Agents.ForEach(agent => agent.InFlight = false);
            Agents.Clear();
            Connection = null;
        }

        protected static int TextBytes(string text) => MaxVarintFieldBytes + (MaxUtf8BytesPerChar * text.Length);

        /// <summary>Whether two agents can share this kind of call.</summary>
        protected virtual bool Matches(Agent first, Agent other) => true;

        protected virtual List<Agent> AtFault(List<Agent> named, PlaycallException error) => named;

        protected abstract int HeaderBytes(Agent first);

        protected abstract int RowBytes(Agent agent);

        protected abstract void Read(ReadOnlySpan<byte> response);

        protected abstract void Refuse(Agent agent, PlaycallException error);

        protected static int TensorHeaderBytes(IReadOnlyList<TensorSpec> spaces)
        {
            var bytes = 0;
            for (var i = 0; i < spaces.Count; i++)
            {
                bytes += TensorOverheadBytes + TextBytes(spaces[i].Name);
                bytes += MaxVarintFieldBytes * spaces[i].Shape.Count;
            }
            return bytes;
        }

        /// <summary>Writes the numbers of the agents that have such a row.</summary>
        /// <returns>How many there are.</returns>
        protected int WriteRowNumbers(ProtoWriter writer, int field, RowOf rowOf)
        {
            var count = 0;
            for (var row = 0; row < Agents.Count; row++)
            {
                if (!rowOf(Agents[row]).IsEmpty)
                {
                    writer.Varint(field, (ulong)row);
                    count++;
                }
            }
            return count;
        }

        protected void WriteTensors(
            ProtoWriter writer, int field, IReadOnlyList<TensorSpec> spaces, int rows, RowOf rowOf)
        {
            for (var i = 0; i < spaces.Count; i++)
            {
                var space = spaces[i];
                var tensor = writer.Begin(field);
                writer.String(TensorField.Name, space.Name);
                writer.Varint(TensorField.Dtype, (ulong)space.DataType);
                writer.Varint(TensorField.Shape, (ulong)rows);
                for (var axis = 0; axis < space.Shape.Count; axis++)
                {
                    writer.Varint(TensorField.Shape, (ulong)space.Shape[axis]);
                }
                var data = writer.Begin(TensorField.Data);
                foreach (var agent in Agents)
                {
                    if (rowOf(agent) is { IsEmpty: false } row)
                    {
                        writer.Buffer.Append(row.Slice(space.Offset, space.Bytes));
                    }
                }
                writer.End(data);
                writer.End(tensor);
            }
        }
    }
}

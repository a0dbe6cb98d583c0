#nullable enable

namespace Playcall.Agents
{
    using System.Collections.Generic;
    using Playcall.Transport;

    /// <summary>Gathers agents into as few calls as will hold them.</summary>
    internal sealed class Outbox
    {
        // Two let the server work on one call while the next travels. Agents that must wait share a later call.
        private const int MostInFlight = 2;

        private readonly List<Batch> _batches = new();
        private readonly List<Batch> _filling = new();
        private readonly Scheduler _scheduler;

        public Outbox(Scheduler scheduler)
        {
            _scheduler = scheduler;
        }

        /// <summary>A batch that has room for the agent, or null while the connection has too many in flight.</summary>
        public T? BatchFor<T>(Agent agent, Connection connection)
            where T : Batch, new()
        {
            foreach (var batch in _filling)
            {
                if (batch is T filling && batch.Connection == connection && batch.Accepts(agent))
                {
                    return filling;
                }
            }
            var unused = Unused<T>();
            var inFlight = connection.InFlight(unused.Field);
            foreach (var batch in _filling)
            {
                inFlight += batch.Connection == connection && batch.Field == unused.Field ? 1 : 0;
            }
            if (inFlight >= MostInFlight)
            {
                return null;
            }
            unused.Start(_scheduler, connection);
            _filling.Add(unused);
            return unused;
        }

        public void Flush()
        {
            foreach (var batch in _filling)
            {
                if (batch.Agents.Count == 0)
                {
                    batch.Release();
                    continue;
                }
                batch.Connection!.Send(batch);
                foreach (var agent in batch.Agents)
                {
                    _scheduler.MoveToBack(agent);
                }
            }
            _filling.Clear();
        }

        private T Unused<T>()
            where T : Batch, new()
        {
            foreach (var batch in _batches)
            {
                if (batch is T { Connection: null } unused)
                {
                    return unused;
                }
            }
            var created = new T();
            _batches.Add(created);
            return created;
        }
    }
}

#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using Playcall.Transport;

    /// <summary>Picks running agents to move, until the replicas hold equal numbers.</summary>
    internal sealed class Balancer
    {
        // In each tick, the emptiest replica takes this share of what it lacks, within these bounds.
        private const int GapDivisor = 16;
        private const int FewestMoves = 4;
        private const int MostMoves = 256;
        private const double AvoidSeconds = 5;

        private readonly ReplicaPool _pool;
        private readonly List<Connection> _avoided = new();
        private double _avoidUntil;

        public Balancer(ReplicaPool pool)
        {
            _pool = pool;
        }

        /// <summary>Leaves a replica alone for a while, since it is full or lacks the policy.</summary>
        public void Avoid(Connection connection)
        {
            _avoided.Add(connection);
            _avoidUntil = Math.Min(_avoidUntil, _pool.Now + AvoidSeconds);
        }

        public void Tick(LinkedList<Agent> agents)
        {
            if (_pool.Now >= _avoidUntil)
            {
                _avoided.Clear();
                _avoidUntil = double.PositiveInfinity;
            }
            var moves = 0;
            foreach (var agent in agents)
            {
                if (agent is { Host: { Usable: true } host, Target: null, Ending: Ending.None }
                    && _pool.LeastLoaded(_avoided) is { } target
                    && host.Agents - target.Agents is var gap and > 1
                    && moves < Math.Clamp(gap / GapDivisor, FewestMoves, MostMoves))
                {
                    agent.Place(host, target);
                    moves++;
                }
            }
        }
    }
}

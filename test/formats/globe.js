const [EQUATORIAL_RADIUS, POLAR_RADIUS] = [6378137, 6356752.314245];

function pointOnEllipsoid(longitude, latitude) {
  const [lambda, phi] = [longitude, latitude].map((degrees) => (degrees * Math.PI) / 180);
  const beta = Math.atan((POLAR_RADIUS / EQUATORIAL_RADIUS) * Math.tan(phi));
  const radius = EQUATORIAL_RADIUS * Math.cos(beta);
  return [radius * Math.cos(lambda), radius * Math.sin(lambda), POLAR_RADIUS * Math.sin(beta)];
}

/** A cell's size in metres, measured along short chords of the WGS84 ellipsoid. */
export function cellOnTheGlobe(degreesX, degreesY, latitude) {
  const step = 1e-3;
  const chord = (from, to) => Math.hypot(...pointOnEllipsoid(...from).map((v, k) => v - pointOnEllipsoid(...to)[k]));
  return [
    (degreesX / step) * chord([0, latitude], [step, latitude]),
    (degreesY / step) * chord([0, latitude - step / 2], [0, latitude + step / 2]),
  ];
}

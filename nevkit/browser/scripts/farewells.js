// Stops the requests that outlive their page. One that is sent as the browser quits meets no guard.
(() => {
  const { fetch } = window;
  navigator.sendBeacon = () => true;
  delete window.fetchLater;
  window.fetch = (resource, options) => fetch(resource, { ...options, keepalive: false });
})()
